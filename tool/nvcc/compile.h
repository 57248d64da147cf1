#pragma once

#include "ir/edits.h"
#include "nvcc/build.h"

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace approxcc::nvcc {

struct Changes {
  /// By index into `Build::passes`. A pass without edits only loses its pragmas.
  std::map<std::size_t, Edits> edits;
  /// By `Pass::source`: more files for depfiles and -E to name. They need not exist.
  std::map<std::string, std::vector<Path>> dependencies;
  /// All else that the object depends on, for a cache to tell it from others.
  std::string mode;
};

struct CompileResult {
  /// nvcc's exit status.
  int status = 0;
  /// Set when the original source compiled and the rewritten one did not: the first error, on one line.
  /// The build's outputs are then the original's.
  std::optional<std::string> rewriteFailure;
  /// The same, when it did compile without the added kernels. The build's launches are then the original's.
  std::optional<std::string> kernelFailure;
  /// For each launch that was to be rewritten, and could not be in every pass.
  std::vector<Diagnostic> remarks;
};

/// Runs the build with its changes. nvcc's diagnostics reach standard error once.
CompileResult compile(const Build& build, const Changes& changes);

/// Runs nvcc on the build's own arguments, and returns its exit status.
int runUnchanged(const Build& build);

/// For a compile that is declared failed after nvcc succeeded, so that Make does not take it as done.
void removeOutputs(const Build& build);

} // namespace approxcc::nvcc
