#pragma once

#include "ir/diagnostic.h"
#include "ir/preprocessing.h"
#include "nvcc/build.h"

#include <cstddef>
#include <vector>

namespace approxcc::nvcc {

/// False if no source, header or flag of the build mentions a pragma of ours, `__APPROXCC__` or our headers. Such
/// a build goes to `runUnchanged`, and any other to `compile`, even with no edits. Runs no preprocessor.
bool mayUseApproxcc(const Build& build);

/// A device pass whose preprocessed text holds an `approx` pragma.
struct AnnotatedPass {
  /// Into `Build::passes`.
  std::size_t index = 0;
  std::size_t pragmaCount = 0;
  Preprocessing preprocessing;
};

struct Annotations {
  std::vector<AnnotatedPass> passes;
  /// For pragmas that are misspelt, or that no device pass meets.
  std::vector<Diagnostic> diagnostics;
};

/// A pass that the preprocessor rejects is left out, for nvcc to report. Throws Error.
Annotations findAnnotations(const Build& build);

/// Where a device pass first meets a pragma, if one does.
std::optional<Location> firstPragma(const Build& build);

/// Whether the build makes a whole program from its own sources, none of which can edit the kernel nodes of a graph.
bool leavesGraphsAlone(const Build& build);

} // namespace approxcc::nvcc
