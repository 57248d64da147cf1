#include "nvcc/shell.h"

#include <algorithm>

namespace approxcc::nvcc {

std::string valueOf(const Words& words, std::string_view option) {
  for (std::size_t index = words.size(); index >= 2; --index)
    if (words[index - 2] == option) return words[index - 1];
  return {};
}

bool hasWord(const Words& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

} // namespace approxcc::nvcc
