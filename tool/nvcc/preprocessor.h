#pragma once

#include "nvcc/build.h"
#include "support/process.h"

#include <string>

namespace approxcc::nvcc {

/// Runs a shell command as nvcc runs its steps, and captures what it prints.
ProcessResult runStep(const Build& build, const std::string& shellCommand);

/// Runs the pass's own preprocessor, with `prelude` read right after cuda_runtime.h. Throws Error, with the
/// preprocessor's messages, if it fails.
std::string preprocess(const Build& build, const Pass& pass, const std::string& prelude = {});

/// What the build's host compiler prints for `flags` and then `more`. Throws Error, with its messages.
std::string runPreprocessor(const Build& build, const std::vector<std::string>& flags,
                            const std::vector<std::string>& more);

} // namespace approxcc::nvcc
