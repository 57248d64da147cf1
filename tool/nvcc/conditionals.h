#pragma once

#include "ir/preprocessing.h"
#include "nvcc/build.h"

#include <string_view>

namespace approxcc::nvcc {

/// Asks the pass's preprocessor, whose output is `preprocessed`, what it makes of the user's conditionals and which
/// numbers it predefines. Throws Error.
Preprocessing describePreprocessing(const Build& build, const Pass& pass, std::string_view preprocessed);

} // namespace approxcc::nvcc
