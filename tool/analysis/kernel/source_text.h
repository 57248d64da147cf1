#pragma once

#include "analysis/frontend/parse.h"

/// The user's declarations as text and as places, for code that is put beside them.
namespace approxcc {

/// Refuses with a remark, because the kernel's regions still work in place.
template <class... Args>
[[noreturn]] void obstruct(const Parsed& parsed, SourceLocation location, const char* pattern,
                           Args&&... args) {
  refuseAt(Diagnostic{Severity::Remark, parsed.locate(location)}, pattern, std::forward<Args>(args)...);
}

/// Throws Refusal if Clang has an error in the code.
void requireParsed(const Parsed& parsed, SourceRange code);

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
DeclarationTokens tokensOf(const Parsed& parsed, const FunctionDecl* declaration);

/// Changes to a copy of some tokens, by position.
struct TokenEdits {
  std::map<std::size_t, std::string> before;
  std::map<std::size_t, std::string> instead;

  void erase(TokenRange range);
  void eraseAttributes(const Parsed& parsed, TokenRange range);
  /// For a copy under another name: spells out `__func__`, and puts back the hints to unroll.
  void keepMeaningOfBody(const Parsed& parsed, const FunctionDecl* function);
};

/// The tokens with macros expanded, on their lines and with their indentation.
std::string copyOf(const Parsed& parsed, TokenRange range, const TokenEdits& edits = {});

} // namespace approxcc
