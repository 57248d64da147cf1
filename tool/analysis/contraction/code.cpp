#include "analysis/contraction/code.h"

#include <llvm/ADT/STLExtras.h>

namespace approxcc::contraction {
namespace {

// Spacing goes by neighbouring tokens alone. Operands' names are spelt with it, and fingerprints hold those.

bool isOperator(const std::string& word) {
  return isOneOf(word, ", = += -= *= /= %= &= |= ^= <<= >>= ? : || && | ^ & == != < > <= >= << >> + - * / %");
}

bool isWord(const std::string& word) {
  const auto isLetter = [](char c) { return llvm::isAlnum(c) || c == '_' || c == '.' || !llvm::isASCII(c); };
  return !llvm::isDigit(word.front()) && word.front() != '.' && llvm::all_of(word, isLetter);
}

bool isSpacedAsPrefix(const std::vector<const Code*>& leaves, std::size_t index) {
  if (index == 0) return true;
  const std::string& before = leaves[index - 1]->token;
  return isOperator(before) || isOneOf(before, "( [ { ! ~ ; } return") ||
         (index > 1 && before == ")" &&
          (leaves[index - 2]->kind == Kind::Type || leaves[index - 2]->token == "*"));
}

bool needsSpace(const std::vector<const Code*>& leaves, std::size_t index, bool isInCast) {
  const std::string &before = leaves[index - 1]->token, &word = leaves[index]->token;
  if (isOneOf(before, "( [ . -> :: !") || isOneOf(word, ") ] [ , ; . ->")) return false;
  if (isInCast) return !isOneOf(before, "< >") && !isOneOf(word, "< > *");
  if (isOneOf(before, "& * - ++ --") && isSpacedAsPrefix(leaves, index - 1))
    return !isWord(word) && leaves[index]->kind != Kind::Type && word != "(" && !llvm::isDigit(word.front());
  if (word == "(") return isOneOf(before, "if for while switch return") || isOperator(before);
  return word != "::" || !isWord(before);
}

} // namespace

bool isOneOf(const std::string& word, std::string_view spaced) {
  return llvm::is_contained(llvm::split(spaced, ' '), word);
}

std::string Code::op() const {
  const auto syntax =
      llvm::find_if(parts, [](const Code& part) { return part.kind == Kind::Syntax && !part.empty(); });
  return syntax == parts.end() ? "" : syntax->leaves().front()->token;
}

std::vector<Code> Code::operands() const {
  std::vector<Code> found;
  llvm::copy_if(parts, std::back_inserter(found), [](const Code& part) { return part.kind != Kind::Syntax; });
  return found;
}

std::vector<const Code*> Code::leaves() const {
  if (isLeaf()) return {this};
  std::vector<const Code*> found;
  for (const Code& part : parts) llvm::append_range(found, part.leaves());
  return found;
}

std::vector<std::string> Code::tokens() const {
  std::vector<std::string> found;
  for (const Code* leaf : leaves()) found.push_back(leaf->token);
  return found;
}

bool Code::any(llvm::function_ref<bool(const Code&)> test) const {
  return test(*this) || llvm::any_of(parts, [&](const Code& part) { return part.any(test); });
}

bool Code::holds(const Code& other) const {
  return !other.empty() && any([&](const Code& node) { return node.kind == other.kind && node == other; });
}

Code& Code::operator+=(const Code& more) {
  if (kind != Kind::Other) *this = {Kind::Other, {*this}};
  parts.push_back(more);
  return *this;
}

Code joined(llvm::ArrayRef<Code> parts, const std::string& separator) {
  Code all;
  for (const Code& part : parts) all = &part == parts.data() ? part : binary(all, separator, part);
  return all;
}

Code token(const std::string& spelling) {
  const bool isType =
      isOneOf(spelling, "const volatile unsigned signed bool char short int long float double");
  return {.kind = isType ? Kind::Type : Kind::Syntax, .token = spelling, .loads = isOneOf(spelling, "[ ->")};
}

Code code(std::string_view spaced) {
  Code syntax{Kind::Syntax};
  for (const llvm::StringRef word : llvm::split(spaced, ' '))
    if (!word.empty()) syntax.parts.push_back(token(word.str()));
  return syntax;
}

Code parenthesised(const Code& expression) {
  const Code bare = withoutParentheses(expression);
  return bare.isLeaf() ? bare : Code{Kind::Parentheses, {code("("), bare, code(")")}};
}

Code withoutParentheses(const Code& expression) {
  return expression.kind == Kind::Parentheses ? withoutParentheses(expression.operand(0)) : expression;
}

Names namesIn(const Code& code) {
  Names names;
  if (code.kind == Kind::Name) names.insert(code.token);
  for (const Code& part : code.parts) names.merge(namesIn(part));
  return names;
}

Code substituted(const Code& code, llvm::function_ref<std::optional<Code>(const Code&)> replacement) {
  if (std::optional<Code> replaced = replacement(code)) return *std::move(replaced);
  Code result = code;
  if (!code.isLeaf())
    for (Code& part : result.parts) part = substituted(part, replacement);
  return result;
}

bool readsMemory(const Code& code) {
  return code.any([](const Code& node) { return node.loads; });
}

std::string spell(const Code& code) {
  const std::vector<const Code*> leaves = code.leaves();
  std::string result;
  std::size_t blocks = 0;
  int brackets = 0;
  bool startsLine = true, isInCast = false;
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    const std::string& word = leaves[i]->token;
    brackets += isOneOf(word, "( [") ? 1 : isOneOf(word, ") ]") ? -1 : 0;
    if (word == "}" && brackets == 0 && blocks > 0) --blocks;
    if (startsLine)
      result += (i == 0 ? "" : "\n") + std::string(2 * blocks, ' ');
    else if (needsSpace(leaves, i, isInCast))
      result += ' ';
    result += word;
    isInCast = isOneOf(word, kCasts) || (isInCast && word != "(");
    if (word == "{" && brackets == 0) ++blocks;
    startsLine = brackets == 0 && isOneOf(word, "; { }") &&
                 (i + 1 == leaves.size() || !isOneOf(leaves[i + 1]->token, "else ;"));
  }
  return result;
}

} // namespace approxcc::contraction
