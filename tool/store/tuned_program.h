#pragma once

#include "ir/region.h"
#include "store/program_code.h"

#include <set>

// A choice that is looser than its pragma was shown to be good enough for one program, and ends when that changes.
namespace approxcc {

/// Hashes the files as they are now. `macros` are the command line's, if they are known.
ProgramCode describeProgram(const std::set<Path>& files, const std::vector<std::string>* macros);

/// `main.cu has changed`. Nothing while the region is compiled as part of the same program.
std::optional<std::string> changeSince(const ProgramCode& tuned, const Origin& origin);

/// The C, C++ and CUDA files under a folder, but for those in hidden folders, build trees and Python environments.
std::set<Path> sourcesUnder(const Path& folder);

} // namespace approxcc
