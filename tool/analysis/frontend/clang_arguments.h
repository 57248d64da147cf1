#pragma once

#include "analysis/analysis.h"

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace approxcc {

/// The command line with which Clang reads a source as one device pass of nvcc does.
std::vector<std::string> clangArguments(const ParseRequest& request);

/// Whether a macro of this name configures the toolkit or the C library, whose headers must see it.
bool configuresToolkit(llvm::StringRef macro);

/// The macros that the user, and not nvcc, defines on the command line: with their values, and their names alone.
std::vector<std::string> commandLineDefinitions(const ParseRequest& request);
std::vector<std::string> commandLineMacros(const ParseRequest& request);

} // namespace approxcc
