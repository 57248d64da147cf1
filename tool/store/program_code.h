#pragma once

#include "ir/region.h"
#include "support/files.h"
#include "support/json.h"

#include <map>
#include <optional>
#include <set>
#include <string>

namespace approxcc {

/// The sources of a program that was tuned. Empty in what version 1 stored.
struct ProgramCode {
  /// For each file, the hash of its tokens.
  std::map<Path, std::string> files;
  /// The hash of the command line's macros that those files name. Unset if the user's own command built the program.
  std::optional<std::string> macros;
  bool operator==(const ProgramCode&) const = default;
};

/// These read and write the member `program`, whose paths start from `storeParent`.
bool mapProgramCode(Members& map, ProgramCode& program, const Path& storeParent);
void writeProgramCode(json::OStream& stream, const ProgramCode& program, const Path& storeParent);

/// Hashes the files as they are now. `macros` are the command line's, if they are known.
ProgramCode describeProgram(const std::set<Path>& files, const std::vector<std::string>* macros);

/// `main.cu has changed`. Nothing while the region is compiled as part of the same program.
std::optional<std::string> changeSince(const ProgramCode& tuned, const Origin& origin);

/// The C, C++ and CUDA files under a folder, but for those in hidden folders, build trees and Python environments.
std::set<Path> sourcesUnder(const Path& folder);

} // namespace approxcc
