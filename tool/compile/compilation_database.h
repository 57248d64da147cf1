#pragma once

#include "support/files.h"

#include <string>
#include <vector>

namespace approxcc {

/// How a build compiles one CUDA source.
struct CompileCommand {
  Path directory;
  /// Valid from this process's working directory.
  Path file;
  /// Empty if the command names only approxcc.
  Path nvcc;
  /// Without the compiler, the source, and the flags that choose what is written where.
  std::vector<std::string> flags;
};

/// The entries of a compile_commands.json that run nvcc or approxcc. Throws Error if the text is not such a file.
std::vector<CompileCommand> parseCompilationDatabase(const std::string& contents);

/// Those of BUILD_DIR/compile_commands.json.
std::vector<CompileCommand> readCompilationDatabase(const Path& buildDirectory);

} // namespace approxcc
