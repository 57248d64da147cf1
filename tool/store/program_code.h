#pragma once

#include "support/files.h"

#include "support/json.h"
#include <map>
#include <optional>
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

} // namespace approxcc
