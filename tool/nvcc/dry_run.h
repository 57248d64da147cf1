#pragma once

#include "nvcc/build.h"

#include <string_view>

namespace approxcc::nvcc {

/// Fills in all that `build` says of nvcc's steps, from what `nvcc --dryrun` printed.
void readDryRun(std::string_view printed, Build& build);

} // namespace approxcc::nvcc
