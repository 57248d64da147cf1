#include "analysis/contraction/expressions.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace approxcc::contraction {
namespace {

Code withoutRealCasts(const Code& expression) {
  const Code plain = withoutParentheses(expression);
  const bool converts = (plain.kind == Kind::Cast && plain.type == TypeClass::Real) ||
                        isCallOf(plain, "__half2float") || isCallOf(plain, "__bfloat162float");
  return converts ? withoutRealCasts(plain.operands().back()) : plain;
}

/// Outside all brackets, and outside the type of a cast.
bool holdsBare(const Code& expression, std::string_view token) {
  int depth = 0;
  bool isInCast = false;
  for (const std::string& word : withoutParentheses(expression).tokens()) {
    if (word == token && depth == 0 && !isInCast) return true;
    depth += isOneOf(word, "( [ {") ? 1 : isOneOf(word, ") ] }") ? -1 : 0;
    isInCast = isOneOf(word, kCasts) || (isInCast && word != "(");
  }
  return false;
}

bool isUnitIndex(const Code& expression, const Names& indices) {
  const Code index = withoutIndexCasts(expression);
  const auto isUnit = [&](const Code& part) { return isUnitIndex(part, indices); };
  // See hasBareTemplateArguments. A choice and an `&` are taken apart, unless a template has several arguments.
  if (holdsBare(index, index.kind == Kind::Choice || index.is(Kind::Binary, "&") ? "," : "<")) return false;
  if (isSum(index) || index.kind == Kind::Choice || index.is(Kind::Prefix, "-"))
    return llvm::any_of(index.operands(), isUnit);
  if (index.is(Kind::Binary, "%") || index.is(Kind::Binary, "&")) return isUnit(index.operand(0));
  return index.kind == Kind::Name && indices.contains(index.token);
}

enum class Growth : std::uint8_t { Fixed, WithLine, Linear, Other };

Growth growthOf(const Code& expression, const std::string& term,
                llvm::function_ref<bool(const Code&)> dependsOnLine) {
  const Code index = withoutIndexCasts(expression);
  if (!namesIn(index).contains(term)) return dependsOnLine(index) ? Growth::WithLine : Growth::Fixed;
  if (index.isLeaf()) return Growth::Linear;
  const std::vector<Code> operands = isSum(index) ? index.operands() : factorsOf(index);
  if (operands.size() == 1) return Growth::Other;
  Growth most = Growth::Fixed;
  int varying = 0;
  for (const Code& operand : operands) {
    const Growth growth = growthOf(operand, term, dependsOnLine);
    most = std::max(most, growth);
    varying += growth == Growth::Fixed ? 0 : 1;
  }
  return !isSum(index) && varying > 1 ? Growth::Other : most;
}

} // namespace

Code withoutConversions(const Code& operand) {
  Code plain = withoutRealCasts(operand);
  if (!isCallOf(plain, "__ldg")) return plain;
  const Code address = withoutParentheses(plain.operand(1));
  if (address.is(Kind::Prefix, "&")) return withoutParentheses(address.operand(0));
  return {Kind::Subscript, {parenthesised(address), code("["), literal("0"), code("]")}};
}

Code withoutIndexCasts(const Code& index) {
  const Code plain = withoutParentheses(index);
  return plain.kind == Kind::Cast && plain.type == TypeClass::Index ? withoutIndexCasts(plain.operand(0))
                                                                    : plain;
}

bool isCallOf(const Code& expression, std::string_view function) {
  return expression.kind == Kind::Call && expression.operands().size() == 2 &&
         expression.operand(0).isName(function);
}

bool isAssignment(const Code& expression) {
  return llvm::is_contained({Kind::Binary, Kind::Prefix, Kind::Postfix}, expression.kind) &&
         isOneOf(expression.op(), "= += -= *= /= %= &= |= ^= <<= >>= ++ --");
}

bool hasBareTemplateArguments(const Code& expression) { return holdsBare(expression, "<"); }

std::vector<Code> factorsOf(const Code& expression) {
  std::vector<Code> factors = {withoutParentheses(expression)};
  while (factors.front().is(Kind::Binary, "*")) {
    const std::vector<Code> operands = factors.front().operands();
    factors.front() = operands[1];
    factors.insert(factors.begin(), operands[0]);
  }
  return factors.size() == 1 || factors.front().kind == Kind::Binary ? std::vector{expression} : factors;
}

std::optional<Subscripted> asSubscripted(const Code& expression) {
  Subscripted access{withoutParentheses(expression), {}};
  for (; access.base.kind == Kind::Subscript; access.base = access.base.operand(0))
    access.subscripts.insert(access.subscripts.begin(), access.base.operands().back());
  Code root = access.base;
  while (root.kind == Kind::Member) root = root.operand(0);
  if (access.subscripts.empty() || (root.kind != Kind::Name && root.kind != Kind::Parentheses))
    return std::nullopt;
  return access;
}

bool hasUnitStride(const Code& access, const Names& indices) {
  const Code plain = withoutConversions(access);
  if (const std::optional<Subscripted> element = asSubscripted(plain))
    return isUnitIndex(element->subscripts.back(), indices) || isUnitIndex(element->base, indices);
  if (plain.is(Kind::Prefix, "*")) return isUnitIndex(plain.operand(0), indices);
  std::vector<Code> operands = plain.operands();
  // A function of elements, or an accessor whose last argument is the fastest.
  const bool isCall = plain.kind == Kind::Call || (plain.kind == Kind::Cast && plain.op() != "(");
  if (plain.kind == Kind::Call) operands.erase(operands.begin());
  // An only argument is taken for an offset that ends in its fastest part.
  if (isCall && operands.size() == 1 &&
      llvm::is_contained({Kind::Binary, Kind::Choice}, withoutParentheses(operands[0]).kind))
    operands = withoutParentheses(operands[0]).operands();
  if (isCall && !operands.empty() && isUnitIndex(operands.back(), indices)) return true;
  return (isCall || plain.is(Kind::Prefix, "-") ||
          llvm::is_contained({Kind::Binary, Kind::Choice, Kind::TemplateCall}, plain.kind)) &&
         llvm::any_of(operands, [&](const Code& operand) { return hasUnitStride(operand, indices); });
}

bool isLinear(const std::vector<Code>& offsets, const std::string& term,
              llvm::function_ref<bool(const Code&)> dependsOnLine) {
  return llvm::none_of(
      offsets, [&](const Code& offset) { return growthOf(offset, term, dependsOnLine) == Growth::Other; });
}

std::vector<Test> conjunctsOf(const Code& condition, bool isNegated) {
  const Code plain = withoutParentheses(condition);
  if (plain.is(Kind::Prefix, "!")) return conjunctsOf(plain.operand(0), !isNegated);
  if (!plain.is(Kind::Binary, isNegated ? "||" : "&&")) return {{plain, isNegated}};
  std::vector<Test> tests = conjunctsOf(plain.operand(0), isNegated);
  llvm::append_range(tests, conjunctsOf(plain.operand(1), isNegated));
  return tests;
}

std::optional<Bound> asBound(const Test& test, const std::string& term) {
  const Code comparison = withoutParentheses(test.condition);
  const std::string op = comparison.op();
  if (comparison.kind != Kind::Binary || !llvm::is_contained({"<", "<=", ">", ">="}, op)) return std::nullopt;
  const bool isTermFirst = withoutParentheses(comparison.operand(0)).isName(term);
  const Code other = comparison.operand(isTermFirst ? 1 : 0);
  if (namesIn(other).contains(term) ||
      !(isTermFirst || withoutParentheses(comparison.operand(1)).isName(term)))
    return std::nullopt;
  const bool isUpper = ((op.front() == '<') == isTermFirst) != test.isNegated;
  const bool includesValue = (op.size() == 2) != test.isNegated;
  return Bound{isUpper == includesValue ? successorOf(other) : withoutParentheses(other), isUpper};
}

} // namespace approxcc::contraction
