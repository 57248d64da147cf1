#pragma once

#include "support/process.h"

#include <string>
#include <vector>

namespace approxcc::nvcc {

/// Looks in PATH, in CUDA_HOME and CUDA_PATH, among NVIDIA's PyPI packages in approxcc's Python environment, and in
/// /usr/local/cuda. Never returns approxcc itself. Throws Error, with the remedy, when there is none.
Path find();

/// The first that is nvcc itself, and no wrapper of it.
std::optional<Path> findUnwrapped();

/// The compiler itself, or `find()` if it would only run approxcc again.
Path behindApproxcc(const Path& compiler);

/// If approxcc was started by its own search for nvcc, answers that search.
bool answersSearch();

/// Whether a word of a command names nvcc or a wrapper of it: `nvcc`, `nvcc.real`, `bin/nvcc_wrapper`.
bool isCompilerName(const std::string& argument);

/// What a build may put between approxcc and nvcc's arguments.
struct Launch {
  /// Programs that only run the compiler, as `ccache` does.
  std::vector<std::string> launchers;
  /// Empty if the arguments are all nvcc's.
  Path compiler;
};

/// Takes it off the front of the arguments. Throws Error for a program that is not nvcc.
Launch takeLaunch(std::vector<std::string>& arguments);

/// `nvcc --version`, or what a program that is not nvcc prints for that.
std::string versionOf(const Path& nvcc);

/// nvcc with these arguments and no others.
Command command(const Path& nvcc, const std::vector<std::string>& arguments);

} // namespace approxcc::nvcc
