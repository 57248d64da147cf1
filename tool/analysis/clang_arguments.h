#pragma once

#include "analysis/analysis.h"

#include <string>
#include <vector>

namespace approxcc {

/// The command line with which Clang reads a source as one device pass of nvcc does.
std::vector<std::string> clangArguments(const ParseRequest& request);

/// The macros that the user, and not nvcc, defines on the command line: with their values, and their names alone.
std::vector<std::string> commandLineDefinitions(const ParseRequest& request);
std::vector<std::string> commandLineMacros(const ParseRequest& request);

} // namespace approxcc
