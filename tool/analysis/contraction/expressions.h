#pragma once

#include "analysis/contraction/code.h"

// What an operand or a condition says.
namespace approxcc::contraction {

/// Without what only turns an element into a float or a double, or picks a cache.
Code withoutConversions(const Code& operand);
Code withoutIndexCasts(const Code& index);

inline bool isSum(const Code& expression) {
  return expression.is(Kind::Binary, "+") || expression.is(Kind::Binary, "-");
}
/// With one argument.
bool isCallOf(const Code& expression, std::string_view function);
/// Compound ones, increments and decrements too.
bool isAssignment(const Code& expression);
/// Whether template arguments stand in it outside all brackets, as in `at<N>(i) + j`. Such an expression is not taken
/// apart to choose the operands, whose names and order the fingerprints of stored measurements hold.
bool hasBareTemplateArguments(const Code& expression);
/// Those of `a * b * c`. Any other expression is its own only factor.
std::vector<Code> factorsOf(const Code& expression);
inline Code successorOf(const Code& value) { return binary(parenthesised(value), "+", literal("1ll")); }

/// `base[i][j]`.
struct Subscripted {
  Code base;
  std::vector<Code> subscripts;
};
std::optional<Subscripted> asSubscripted(const Code& expression);

/// Whether a step in one of `indices` seems to lead to the next element. A wrong answer only costs speed.
bool hasUnitStride(const Code& access, const Names& indices);

/// Whether the sum of `offsets` is `term` times a number that `lines` do not change, plus anything without `term`.
bool isLinear(const std::vector<Code>& offsets, const std::string& term,
              llvm::function_ref<bool(const Code&)> dependsOnLine);

/// Holds if `condition` does, or if negated, if it does not.
struct Test {
  Code condition;
  bool isNegated = false;
};
/// The tests that must all hold, in the order of their evaluation.
std::vector<Test> conjunctsOf(const Code& condition, bool isNegated);

/// `term >= value`, or `term < value`.
struct Bound {
  Code value;
  bool isUpper = false;
};
/// For a test that compares `term` itself with an integer.
std::optional<Bound> asBound(const Test& test, const std::string& term);

} // namespace approxcc::contraction
