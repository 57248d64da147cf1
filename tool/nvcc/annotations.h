#pragma once

#include "nvcc/build.h"

#include <cstddef>
#include <vector>

namespace approxcc::nvcc {

/// False if no source, header or flag of the build mentions a pragma of ours, `__APPROXCC__` or our headers. Such
/// a build goes to `runUnchanged`, and any other to `compile`, even with no edits. Runs no preprocessor.
bool mayUseApproxcc(const Build& build);

/// The device passes whose preprocessed text holds an `approx` pragma, as indices into `build.passes`. A pass that
/// the preprocessor rejects is left out, for nvcc to report.
std::vector<std::size_t> annotatedPasses(const Build& build);

} // namespace approxcc::nvcc
