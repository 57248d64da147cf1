#pragma once

#include "support/process.h"

#include <string>
#include <vector>

namespace approxcc::nvcc {

/// Looks in PATH, in CUDA_HOME and CUDA_PATH, among NVIDIA's PyPI packages in approxcc's Python environment, and in
/// /usr/local/cuda. Never returns approxcc itself. Throws Error, with the remedy, when there is none.
Path find();

/// Whether approxcc's first argument names nvcc, as when a build uses approxcc as its compiler launcher.
bool isCompilerName(const std::string& argument);

/// nvcc with these arguments and no others.
Command command(const Path& nvcc, const std::vector<std::string>& arguments);

} // namespace approxcc::nvcc
