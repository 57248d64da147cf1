#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace approxcc {

/// As much of Python's literals as an NPY header uses.
struct PythonLiteral {
  /// A string's content, or a number's or a word's spelling.
  std::string atom;
  /// Of a tuple or a list. A dictionary's keys and values alternate.
  std::vector<PythonLiteral> items;
  bool isCollection = false;
};

/// Reads one literal, and leaves what follows it in `source`. Throws Error.
PythonLiteral takePythonLiteral(std::string_view& source);

std::string pythonString(std::string_view content);

} // namespace approxcc
