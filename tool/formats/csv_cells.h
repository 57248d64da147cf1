#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace approxcc {

/// As a separator, it stands for any run of spaces and tabs.
inline constexpr char kBlanks = ' ';

/// Splits a row into cells that have no quotes or blanks around them. False if a quote is still open at its end.
bool splitCells(std::string_view row, char separator, std::vector<std::string_view>& cells);

/// Splits a header. It may start as a comment, and a name may hold separators in brackets: `in[i + 1]`.
std::vector<std::string> splitNames(std::string_view row, char separator);

} // namespace approxcc
