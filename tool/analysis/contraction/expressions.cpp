#include "analysis/contraction/expressions.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace approxcc::contraction {
namespace {

bool hasUnitStride(const Words& expression, const Names& indices, bool isIndex) {
  const Words words = isIndex ? withoutIndexCasts(expression) : withoutConversions(expression);
  const Parts parts = partsOf(words);
  const auto isUnit = [&](const Words& part) { return hasUnitStride(part, indices, isIndex); };
  if (parts.binding != Binding::Tight) {
    if (!isIndex || parts.binding == Binding::Sum || parts.binding == Binding::Choice)
      return llvm::any_of(parts.operands, isUnit);
    return (parts.operators == Words{"%"} || parts.operators == Words{"&"}) && isUnit(parts.operands.front());
  }
  if (words.size() < 2) return isIndex && !words.empty() && indices.contains(words.front());
  if (words.front() == "-") return isUnit(words.part(1, words.size()));
  if (isIndex) return false;
  if (words.front() == "*") return hasUnitStride(words.part(1, words.size()), indices, true);
  if (const std::optional<Subscripted> access = asSubscripted(words))
    return hasUnitStride(access->subscripts.back(), indices, true) ||
           hasUnitStride(access->base, indices, true);
  if (words.back() != ")") return false;
  // A function of elements, or an accessor whose last argument is the fastest.
  const Parts arguments = partsOf(words.part(llvm::find(words, "(") - words.begin(), words.size()));
  return llvm::any_of(arguments.operands, isUnit) || hasUnitStride(arguments.operands.back(), indices, true);
}

enum class Growth : std::uint8_t { Fixed, WithLine, Linear, Other };

Growth growthOf(const Words& expression, const std::string& term,
                llvm::function_ref<bool(const Words&)> dependsOnLine) {
  const Words words = withoutIndexCasts(expression);
  if (!namesIn(words).contains(term)) return dependsOnLine(words) ? Growth::WithLine : Growth::Fixed;
  if (words.size() == 1) return Growth::Linear;
  const Parts parts = partsOf(words);
  const bool isProduct = parts.binding == Binding::Product &&
                         llvm::all_of(parts.operators, [](auto& one) { return one == "*"; });
  if (parts.binding != Binding::Sum && !isProduct) return Growth::Other;
  Growth most = Growth::Fixed;
  int varying = 0;
  for (const Words& operand : parts.operands) {
    const Growth growth = growthOf(operand, term, dependsOnLine);
    most = std::max(most, growth);
    varying += growth == Growth::Fixed ? 0 : 1;
  }
  return isProduct && varying > 1 ? Growth::Other : most;
}

} // namespace

Words withoutConversions(const Words& operand) {
  Words words = withoutCasts(operand, {"float", "double", "__half2float", "__bfloat162float"});
  if (words.size() < 4 || words.front() != "__ldg" || closerOf(words, 1) + 1 != words.size()) return words;
  const Words address = withoutParentheses(words.part(1, words.size()));
  const bool isElement =
      address.size() > 1 && address.front() == "&" && partsOf(address).binding == Binding::Tight;
  return isElement ? withoutParentheses(address.part(1, address.size()))
                   : parenthesised(address) + code("[ 0 ]");
}

Words withoutIndexCasts(const Words& index) { return withoutCasts(index, {"int", "unsigned", "long"}); }

std::optional<Subscripted> asSubscripted(const Words& expression) {
  const Words words = withoutParentheses(expression);
  if (words.empty()) return std::nullopt;
  std::size_t next = words.front() == "(" ? closerOf(words, 0) + 1 : 1;
  if (next == 1 && !isName(words.front())) return std::nullopt;
  while (next + 1 < words.size() && (words[next] == "." || words[next] == "->")) next += 2;
  if (next >= words.size()) return std::nullopt;
  Subscripted access{words.part(0, next), {}};
  for (; next < words.size(); next = closerOf(words, next) + 1) {
    if (words[next] != "[") return std::nullopt;
    access.subscripts.push_back(words.part(next + 1, closerOf(words, next)));
  }
  return access;
}

bool hasUnitStride(const Words& access, const Names& indices) {
  return hasUnitStride(access, indices, false);
}

bool isLinear(const std::vector<Words>& offsets, const std::string& term,
              llvm::function_ref<bool(const Words&)> dependsOnLine) {
  return llvm::none_of(
      offsets, [&](const Words& offset) { return growthOf(offset, term, dependsOnLine) == Growth::Other; });
}

std::vector<Test> conjunctsOf(const Words& condition, bool isNegated) {
  const Words words = withoutParentheses(condition);
  const Parts parts = partsOf(words);
  if (parts.binding == Binding::Tight && words.size() > 1 && words.front() == "!")
    return conjunctsOf(words.part(1, words.size()), !isNegated);
  if (parts.binding != (isNegated ? Binding::Or : Binding::And)) return {{words, isNegated}};
  std::vector<Test> tests;
  for (const Words& operand : parts.operands) llvm::append_range(tests, conjunctsOf(operand, isNegated));
  return tests;
}

std::optional<Bound> asBound(const Test& test, const std::string& term) {
  const Parts parts = partsOf(test.condition);
  if (parts.binding != Binding::Comparison || parts.operators.size() != 1) return std::nullopt;
  const std::string& comparison = parts.operators.front();
  const bool isTermFirst = withoutParentheses(parts.operands.front()) == Words{term};
  const Words& other = parts.operands[isTermFirst ? 1 : 0];
  if (comparison == "==" || comparison == "!=" || namesIn(other).contains(term) ||
      withoutParentheses(parts.operands[isTermFirst ? 0 : 1]) != Words{term})
    return std::nullopt;
  const bool isUpper = ((comparison.front() == '<') == isTermFirst) != test.isNegated;
  const bool includesValue = (comparison.size() == 2) != test.isNegated;
  return Bound{isUpper == includesValue ? parenthesised(other) + code("+ 1ll") : withoutParentheses(other),
               isUpper};
}

} // namespace approxcc::contraction
