#pragma once

#include "ir/preprocessing.h"

#include <llvm/ADT/StringRef.h>

#include <functional>
#include <string>
#include <vector>

namespace approxcc {

/// One device pass of nvcc over one source.
struct ParseRequest {
  std::string file;
  /// The flags that nvcc gives its preprocessor: -D, -U, -I, -isystem, -include and -std, nvcc's own among them.
  /// Each is one element, or two with its value. Others are ignored.
  std::vector<std::string> preprocessorFlags;
  /// The directory above the toolkit's bin/nvcc.
  std::string toolkitRoot;
  /// The value of `__CUDA_ARCH__`, such as 900.
  int architecture = 0;
  Preprocessing preprocessing;
  /// Under -rdc: the program's other sources whose text has that name. Throws Error.
  std::function<std::vector<ParseRequest>(const std::string& name)> sourcesNaming;
};

/// The command line with which Clang reads a source as one device pass of nvcc does.
std::vector<std::string> clangArguments(const ParseRequest& request);

/// The flags that say where headers are.
std::vector<std::string> includeFlags(const ParseRequest& request);
/// The folders that the user names with `-isystem`.
std::vector<std::string> systemFolders(const ParseRequest& request);

/// Whether a macro of this name configures the toolkit or the C library, whose headers must see it.
bool configuresToolkit(llvm::StringRef macro);

/// The macros that the user, and not nvcc, defines on the command line: with their values, and their names alone.
std::vector<std::string> commandLineDefinitions(const ParseRequest& request);
std::vector<std::string> commandLineMacros(const ParseRequest& request);

} // namespace approxcc
