#pragma once

#include "nvcc/build.h"

#include <string>

namespace approxcc::nvcc {

/// Runs the pass's own preprocessor, with `prelude` read right after cuda_runtime.h. Throws Error, with the
/// preprocessor's messages, if it fails.
std::string preprocess(const Build& build, const Pass& pass, const std::string& prelude = {});

} // namespace approxcc::nvcc
