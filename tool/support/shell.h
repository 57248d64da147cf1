#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace approxcc {

/// Removes quotes and backslashes as the shell does. Expands nothing.
std::vector<std::string> splitWords(std::string_view command);

std::string quoteWord(std::string_view word);

/// A command for people to paste: only the words that need quotes have them.
std::string joinWords(const std::vector<std::string>& words);

} // namespace approxcc
