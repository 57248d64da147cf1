#pragma once

#include <string_view>

namespace simulator {

/// A token is a directive (`.reg`), a word with its dots (`add.f32`, `%tid.x`), a string, or one character.
class Tokens {
public:
  explicit Tokens(std::string_view text) : rest(text) { take(); }

  /// Empty at the end.
  std::string_view peek() const { return current; }
  std::string_view take();
  bool accept(std::string_view token);
  void expect(std::string_view token);

  void skipLine();
  void skipPast(std::string_view token);
  /// From the current `{` to its `}`.
  std::string_view takeBraces();

private:
  void skipBlanks();

  std::string_view current, rest;
};

} // namespace simulator
