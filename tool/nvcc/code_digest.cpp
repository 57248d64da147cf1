#include "nvcc/code_digest.h"

#include "nvcc/lexer.h"
#include "support/hash.h"

#include <llvm/ADT/StringRef.h>

#include <utility>

namespace approxcc::nvcc {
namespace {

/// Where the lack of a space changes the meaning: `a--b` is not `a - -b`, nor `#define f(x)` `#define f (x)`.
bool joins(const Token& before, const Token& token, bool followsMacroName) {
  if (before.end() != token.offset) return false;
  return followsMacroName ? token.text == "("
                          : before.text == token.text && llvm::StringRef("+-&").contains(token.text);
}

void addTokens(std::string_view code, std::string& tokens, std::set<std::string, std::less<>>& names) {
  Lexer lexer(code);
  Token before, second;
  while (const auto token = lexer.next()) {
    if (token->kind == TokenKind::Comment) continue;
    if (token->kind == TokenKind::Directive) {
      tokens += "\n#";
      addTokens(token->text.substr(1), tokens, names);
      tokens += '\n';
      continue;
    }
    if (token->kind == TokenKind::Word && !names.contains(token->text)) names.emplace(token->text);
    if (!joins(before, *token, second.text == "define")) tokens += ' ';
    tokens += token->text;
    second = std::exchange(before, *token);
  }
}

} // namespace

std::string codeDigest(std::string_view source, std::set<std::string, std::less<>>& names) {
  std::string tokens;
  addTokens(withoutSplices(source), tokens, names);
  return shortHash(tokens);
}

} // namespace approxcc::nvcc
