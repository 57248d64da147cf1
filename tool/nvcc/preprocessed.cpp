#include "nvcc/preprocessed.h"

#include "nvcc/line_markers.h"
#include "support/error.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <tuple>

namespace approxcc::nvcc {
namespace {

/// The word after `#pragma`. Empty for any other token.
std::string_view pragmaName(const Token& token) {
  if (token.kind != TokenKind::Directive) return {};
  Lexer words(token.text.substr(1));
  return words.next().value_or(Token()).text == "pragma" ? words.next().value_or(Token()).text : "";
}

std::vector<Token> findPragmas(std::string_view preprocessed) {
  std::vector<Token> pragmas;
  Lexer lexer(preprocessed);
  while (const auto token = lexer.next())
    if (pragmaName(*token) == "approx") pragmas.push_back(*token);
  return pragmas;
}

std::string onOneLine(std::string_view code) {
  std::string line = " ";
  std::size_t previousEnd = 0;
  Lexer lexer(code);
  while (const auto token = lexer.next()) {
    if (token->kind == TokenKind::Comment) continue;
    if (token->offset != previousEnd) line += ' ';
    line += token->text;
    previousEnd = token->end();
  }
  return line + ' ';
}

std::size_t offsetOf(const Insertion& insertion, const Token& pragma, std::string_view preprocessed) {
  if (insertion.anchor == Anchor::AtPragma) return pragma.end();

  Lexer lexer(preprocessed.substr(pragma.end()));
  unsigned opened = 0;
  unsigned depthInBody = 0;
  while (const auto token = lexer.next()) {
    if (token->kind == TokenKind::OpenBrace && opened++ >= insertion.bodyBrace) {
      if (insertion.anchor == Anchor::AfterBodyOpens) return pragma.end() + token->end();
      ++depthInBody;
    }
    if (token->kind != TokenKind::CloseBrace || depthInBody == 0) continue;
    if (--depthInBody == 0) return pragma.end() + token->offset;
  }
  fail("nvcc's preprocessor gives no body after '{0}'", pragma.text);
}

std::vector<Replacement> removalsOf(const std::vector<Token>& pragmas) {
  std::vector<Replacement> removals;
  removals.reserve(pragmas.size());
  for (const Token& pragma : pragmas) {
    const auto lineEnds = static_cast<std::size_t>(std::ranges::count(pragma.text, '\n'));
    removals.push_back({.begin = pragma.offset, .end = pragma.end(), .code = std::string(lineEnds, '\n')});
  }
  return removals;
}

std::string replace(std::string_view source, std::vector<Replacement> replacements) {
  std::ranges::stable_sort(replacements, {},
                           [](const Replacement& one) { return std::tie(one.begin, one.anchor); });
  std::string result;
  std::size_t copied = 0;
  for (const Replacement& replacement : replacements) {
    result.append(source, copied, replacement.begin - copied).append(replacement.code);
    copied = replacement.end;
  }
  return result.append(source, copied);
}

} // namespace

Pragmas pragmasIn(std::string_view preprocessed) {
  Pragmas pragmas;
  forEachDirective(preprocessed, [&](const Token& directive, const Location& location) {
    const std::string_view name = pragmaName(directive);
    if (name == "approx") pragmas.places.push_back(location);
    if (isMisspeltApprox(name))
      pragmas.misspelt.push_back(
          {Severity::Error, location, text("unknown pragma '{0}'; did you mean 'approx'?", name)});
  });
  return pragmas;
}

std::string removePragmas(std::string_view preprocessed) {
  return replace(preprocessed, removalsOf(findPragmas(preprocessed)));
}

std::string makeInsertions(std::string_view preprocessed, const Edits& edits,
                           std::vector<Replacement> replacements) {
  const std::vector<Token> pragmas = findPragmas(preprocessed);
  if (!edits.insertions.empty() && pragmas.size() != edits.pragmaCount)
    fail("nvcc's preprocessor meets {0} approx pragmas where Clang's meets {1}", pragmas.size(),
         edits.pragmaCount);

  std::ranges::move(removalsOf(pragmas), std::back_inserter(replacements));
  for (const Insertion& insertion : edits.insertions) {
    const std::size_t offset = offsetOf(insertion, pragmas.at(insertion.pragma), preprocessed);
    replacements.push_back({offset, offset, insertion.anchor, onOneLine(insertion.code)});
  }
  return replace(preprocessed, std::move(replacements));
}

bool isMisspeltApprox(std::string_view word) {
  constexpr unsigned kMostSlips = 2;
  const llvm::StringRef given(word);
  return given != "approx" &&
         (given.starts_with_insensitive("approx") || given.starts_with_insensitive("aprox") ||
          given.edit_distance_insensitive("approx", true, kMostSlips) <= kMostSlips);
}

} // namespace approxcc::nvcc
