#include "support/shell.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace approxcc {
namespace {

bool backslashEscapes(char next, char openQuote) {
  if (openQuote == '"') return llvm::StringRef("\"\\$`").contains(next);
  return openQuote != '\'';
}

} // namespace

std::vector<std::string> splitWords(std::string_view command) {
  std::vector<std::string> words;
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

std::string joinWords(const std::vector<std::string>& words) {
  const auto isPlain = [](char c) { return llvm::isAlnum(c) || llvm::StringRef("-_=.,/%+:@").contains(c); };
  const auto shown = [&](const std::string& word) {
    return !word.empty() && llvm::all_of(word, isPlain) ? word : quoteWord(word);
  };
  return llvm::join(llvm::to_vector(llvm::map_range(words, shown)), " ");
}

} // namespace approxcc
