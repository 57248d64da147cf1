#pragma once

#include "compile/options.h"
#include "nvcc/toolkit.h"

namespace approxcc {

/// Runs nvcc's arguments with the regions approximated, or says why they cannot be. Returns the exit status.
int compileArguments(const nvcc::Launch& launch, std::vector<std::string> arguments, Options options);

} // namespace approxcc
