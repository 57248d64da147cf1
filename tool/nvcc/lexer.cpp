#include "nvcc/lexer.h"

#include "support/unicode.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace approxcc::nvcc {

bool isWordCharacter(char character) {
  return llvm::isAlnum(character) || character == '_' || character == '$' || !llvm::isASCII(character);
}

std::string withoutSplices(std::string_view source) {
  std::string joined;
  for (const llvm::StringRef line : llvm::split(source, '\n')) {
    llvm::StringRef kept = line.rtrim(" \t\r");
    joined += kept.consume_back("\\") ? kept.str() : line.str() + '\n';
  }
  return joined;
}

Lexer::Lexer(std::string_view source) : source(source) { skip(kUtf8Mark); }

std::optional<Token> Lexer::next() {
  for (; position < source.size() && llvm::isSpace(peek()); ++position)
    if (peek() == '\n') atLineStart = true;
  if (position == source.size()) return std::nullopt;

  const std::size_t begin = position;
  const TokenKind kind = skipToken();
  if (kind != TokenKind::Comment) atLineStart = false;
  return Token{kind, begin, source.substr(begin, position - begin)};
}

TokenKind Lexer::skipToken() {
  const char first = peek();
  if (llvm::isDigit(first)) {
    skipNumber();
    return TokenKind::Literal;
  }
  if (isWordCharacter(first)) return skipWordOrRawString();
  if (first == '"' || first == '\'') {
    skipQuoted();
    return TokenKind::Literal;
  }
  if (first == '#' && atLineStart) {
    skipDirective();
    return TokenKind::Directive;
  }
  if (skip("//")) {
    skipToLineEnd();
    return TokenKind::Comment;
  }
  if (skip("/*")) {
    skipPast("*/");
    return TokenKind::Comment;
  }
  if (skip("{") || skip("<%")) return TokenKind::OpenBrace;
  if (skip("}") || skip("%>")) return TokenKind::CloseBrace;
  if (!skip("<<")) ++position;
  return TokenKind::Punctuation;
}

TokenKind Lexer::skipWordOrRawString() {
  const std::size_t begin = position;
  while (isWordCharacter(peek())) ++position;
  const std::string_view word = source.substr(begin, position - begin);
  if (peek() != '"' || (word != "R" && word != "LR" && word != "uR" && word != "UR" && word != "u8R"))
    return TokenKind::Word;

  constexpr std::size_t kLongestDelimiter = 16;
  const std::string_view rest = source.substr(position + 1, kLongestDelimiter + 1);
  const std::size_t length = rest.find('(');
  if (length == std::string_view::npos) return TokenKind::Word;
  position += length + 2;
  skipPast(")" + std::string(rest.substr(0, length)) + "\"");
  return TokenKind::Literal;
}

void Lexer::skipNumber() {
  while (isWordCharacter(peek()) || peek() == '.' || (peek() == '\'' && isWordCharacter(peek(1)))) ++position;
}

void Lexer::skipQuoted() {
  const char quote = source[position++];
  while (position < source.size() && peek() != '\n') {
    const char character = source[position++];
    if (character == quote) return;
    if (character == '\\' && position < source.size()) ++position;
  }
}

bool Lexer::continuesLine() const {
  return position < source.size() &&
         llvm::StringRef(source.substr(0, position)).rtrim(" \t\r").ends_with("\\");
}

void Lexer::skipDirective() {
  while (position < source.size() && (peek() != '\n' || continuesLine())) {
    if (skip("/*"))
      skipPast("*/");
    else if (skip("//"))
      skipToLineEnd();
    else if (peek() == '"' || peek() == '\'')
      skipQuoted();
    else
      ++position;
  }
}

void Lexer::skipToLineEnd() {
  position = std::min(source.find('\n', position), source.size());
  while (continuesLine()) position = std::min(source.find('\n', position + 1), source.size());
}

void Lexer::skipPast(std::string_view closer) {
  const std::size_t found = source.find(closer, position);
  position = found == std::string_view::npos ? source.size() : found + closer.size();
}

bool Lexer::skip(std::string_view expected) {
  if (peek() != expected.front() || !source.substr(position).starts_with(expected)) return false;
  position += expected.size();
  return true;
}

char Lexer::peek(std::size_t ahead) const {
  return position + ahead < source.size() ? source[position + ahead] : '\0';
}

} // namespace approxcc::nvcc
