#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace approxcc {

struct Location {
  /// As the compiler names it: it may be relative to the working directory.
  std::string file;
  unsigned line = 0;
  unsigned column = 0;

  bool operator==(const Location&) const = default;
};

struct Note {
  Location location;
  std::string message;
};

enum class Severity : std::uint8_t { Remark, Warning, Error };

struct Diagnostic {
  Severity severity = Severity::Warning;
  Location location;
  std::string message;
  std::vector<Note> notes;
};

} // namespace approxcc
