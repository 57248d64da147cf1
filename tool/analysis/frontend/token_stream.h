#pragma once

#include <clang/Lex/Preprocessor.h>

#include <string>
#include <vector>

namespace approxcc {

/// Positions in a TokenStream, up to and without `end`.
struct TokenRange {
  std::size_t begin = 0;
  std::size_t end = 0;

  auto operator<=>(const TokenRange&) const = default;
};

/// Of CUDA's attributes, device code that is spelt anew needs only `__shared__`.
enum class Dialect : std::uint8_t { Plain, Device };

/// The tokens of the user's code, with macros expanded.
class TokenStream {
public:
  explicit TokenStream(const clang::Preprocessor& preprocessor) : preprocessor(preprocessor) {}

  /// Keeps the token if it is the user's.
  void add(const clang::Token& token);
  /// Keeps a token that the preprocessor did not give.
  void addMissing(const clang::Token& token);
  /// How many tokens the preprocessor has given, and how many before a position, those of libraries too.
  [[nodiscard]] std::size_t countGiven() const { return given; }
  [[nodiscard]] std::size_t countBefore(std::size_t position) const { return counts[position]; }

  [[nodiscard]] std::size_t size() const { return tokens.size(); }
  /// What keeps a `::` at that position apart from a colon before it.
  [[nodiscard]] std::string gapAfterColon(std::size_t position) const {
    return position > 0 && is(position - 1, clang::tok::colon) ? " " : "";
  }
  [[nodiscard]] bool is(std::size_t position, clang::tok::TokenKind kind) const {
    return position < size() && tokens[position].is(kind);
  }
  [[nodiscard]] clang::SourceLocation locationOf(std::size_t position) const {
    return tokens[position].getLocation();
  }
  [[nodiscard]] const clang::Token& operator[](std::size_t position) const { return tokens[position]; }
  [[nodiscard]] std::string spellingOf(std::size_t position) const;

  /// Of the first token that is not before `location`.
  [[nodiscard]] std::size_t positionOf(clang::SourceLocation location) const;
  [[nodiscard]] TokenRange rangeOf(clang::SourceRange range) const;
  [[nodiscard]] TokenRange rangeOf(const auto* node) const { return rangeOf(node->getSourceRange()); }
  /// Where the declaration or statement that holds `position` starts: after the last `;`, `{` or `}`.
  [[nodiscard]] std::size_t startAround(std::size_t position) const;

  /// As plain C++: without CUDA's attributes, and so the same for any version of Clang or the toolkit.
  [[nodiscard]] std::vector<std::string> words(TokenRange range, Dialect dialect = Dialect::Plain) const;
  [[nodiscard]] std::string spell(TokenRange range, Dialect dialect = Dialect::Plain) const;
  /// After the parentheses that follow the `__attribute__` at `position`.
  [[nodiscard]] std::size_t endOfAttribute(std::size_t position) const;

private:
  const clang::Preprocessor& preprocessor;
  std::vector<clang::Token> tokens;
  std::vector<std::size_t> counts;
  std::size_t given = 0;
};

} // namespace approxcc
