#pragma once

#include "analysis/frontend/parse.h"
#include "analysis/frontend/subject.h"

#include <map>
#include <set>

/// The user's declarations as text and as places, for code that is put beside them.
namespace approxcc {

/// Throws Refusal.
[[noreturn]] void obstruct(const Parsed& parsed, clang::SourceLocation location, const std::string& message);

/// The token at `position` is a name or a keyword.
Landmark landmarkAt(const Parsed& parsed, std::size_t position);

/// Positions of the parts of a function's declaration, as it is written.
struct DeclarationTokens {
  /// Template heads come before the specifiers.
  std::size_t begin = 0;
  std::size_t specifiers = 0;
  std::size_t name = 0;
  std::size_t leftParenthesis = 0;
  std::size_t rightParenthesis = 0;
  /// Of the body's `{`, or the `;`.
  std::size_t body = 0;
  std::size_t end = 0;
  DeclarationEnd place;
};

/// Throws Refusal if no declaration like this one can follow it, or if nvcc may read other tokens than Clang did.
DeclarationTokens tokensOf(const Parsed& parsed, const clang::FunctionDecl* declaration);

/// Changes to a copy of some tokens, by position.
struct TokenEdits {
  std::map<std::size_t, std::string> before;
  std::map<std::size_t, std::string> instead;

  void erase(TokenRange range);
  void eraseAttributes(const Parsed& parsed, TokenRange range);
};

/// The tokens with macros expanded, on their lines and with their indentation.
std::string copyOf(const Parsed& parsed, TokenRange range, const TokenEdits& edits = {});

/// What makes the name of a function in a namespace valid in any scope: `::`, `::physics::`.
std::string scopeOf(const clang::FunctionDecl* function);

} // namespace approxcc
