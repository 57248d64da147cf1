#include "nvcc/shell.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace approxcc::nvcc {
namespace {

bool backslashEscapes(char next, char openQuote) {
  if (openQuote == '"') return llvm::StringRef("\"\\$`").contains(next);
  return openQuote != '\'';
}

} // namespace

Words splitWords(std::string_view command) {
  Words words;
  bool inWord = false;
  char openQuote = '\0';
  for (std::size_t index = 0; index < command.size(); ++index) {
    const char character = command[index];
    if (openQuote == '\0' && llvm::isSpace(character)) {
      inWord = false;
      continue;
    }
    if (!inWord) words.emplace_back();
    inWord = true;
    if (character == '\\' && index + 1 < command.size() && backslashEscapes(command[index + 1], openQuote))
      words.back() += command[++index];
    else if (character == openQuote)
      openQuote = '\0';
    else if (openQuote == '\0' && (character == '"' || character == '\''))
      openQuote = character;
    else
      words.back() += character;
  }
  return words;
}

std::string quoteWord(std::string_view word) {
  std::string quoted = "'";
  for (const char character : word) {
    if (character == '\'')
      quoted += R"('\'')";
    else
      quoted += character;
  }
  return quoted + "'";
}

std::string valueOf(const Words& words, std::string_view option) {
  for (std::size_t index = words.size(); index >= 2; --index)
    if (words[index - 2] == option) return words[index - 1];
  return {};
}

bool hasWord(const Words& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

} // namespace approxcc::nvcc
