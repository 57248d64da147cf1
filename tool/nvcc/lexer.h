#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace approxcc::nvcc {

enum class TokenKind : std::uint8_t { Word, Literal, Comment, Directive, OpenBrace, CloseBrace, Punctuation };

struct Token {
  TokenKind kind = TokenKind::Punctuation;
  std::size_t offset = 0;
  /// A directive, such as a pragma or a line marker, is one token, with its comments and continued lines.
  std::string_view text;

  [[nodiscard]] std::size_t end() const { return offset + text.size(); }
};

/// Splits C++, or PTX, finely enough to tell a brace from what only looks like one. Accepts any bytes.
class Lexer {
public:
  explicit Lexer(std::string_view source);

  std::optional<Token> next();

private:
  TokenKind skipToken();
  TokenKind skipWordOrRawString();
  void skipNumber();
  void skipQuoted();
  void skipDirective();
  void skipToLineEnd();
  void skipPast(std::string_view closer);
  bool skip(std::string_view expected);
  /// At the end of a line.
  [[nodiscard]] bool continuesLine() const;
  [[nodiscard]] char peek(std::size_t ahead = 0) const;

  std::string_view source;
  std::size_t position = 0;
  bool atLineStart = true;
};

bool isWordCharacter(char character);

/// With each line that ends in a backslash joined to the next.
std::string withoutSplices(std::string_view source);

} // namespace approxcc::nvcc
