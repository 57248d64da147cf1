#include "nvcc/code_digest.h"

#include "nvcc/lexer.h"
#include "support/hash.h"

#include <llvm/ADT/StringRef.h>

#include <utility>
#include <vector>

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

bool hadDigest(std::string_view source, std::string_view digest) {
  constexpr std::string_view kClause = " metric ( l2 )";
  // Each choice of clauses costs a hash of the file. Of more than these, all or none must be new.
  constexpr std::size_t kMostToChooseFrom = 10;
  std::string tokens;
  std::set<std::string, std::less<>> names;
  addTokens(withoutSplices(source), tokens, names);
  std::vector<std::size_t> places;
  for (std::size_t at = tokens.find(kClause); at != std::string::npos; at = tokens.find(kClause, at + 1))
    if (llvm::StringRef(tokens).take_front(at).rsplit('\n').second.starts_with("# pragma approx"))
      places.push_back(at);

  const bool choosesFreely = places.size() <= kMostToChooseFrom;
  for (std::size_t added = 0; added < (choosesFreely ? std::size_t{1} << places.size() : 2); ++added) {
    std::string former = tokens;
    for (std::size_t i = places.size(); i-- > 0;)
      if ((choosesFreely ? (added >> i) & 1 : added) != 0) former.erase(places[i], kClause.size());
    if (shortHash(former) == digest) return true;
  }
  return false;
}

} // namespace approxcc::nvcc
