#pragma once

#include "analysis/contraction/words.h"

// What the words of an operand or a condition say.
namespace approxcc::contraction {

/// Without what only turns an element into a float or a double, or picks a cache.
Words withoutConversions(const Words& operand);
Words withoutIndexCasts(const Words& index);

/// `base[i][j]`.
struct Subscripted {
  Words base;
  std::vector<Words> subscripts;
};
std::optional<Subscripted> asSubscripted(const Words& expression);

/// Whether a step in one of `indices` seems to lead to the next element. A wrong answer only costs speed.
bool hasUnitStride(const Words& access, const Names& indices);

/// Whether the sum of `offsets` is `term` times a number that `lines` do not change, plus anything without `term`.
bool isLinear(const std::vector<Words>& offsets, const std::string& term,
              llvm::function_ref<bool(const Words&)> dependsOnLine);

/// Holds if `condition` does, or if negated, if it does not.
struct Test {
  Words condition;
  bool isNegated = false;
};
/// The tests that must all hold, in the order of their evaluation.
std::vector<Test> conjunctsOf(const Words& condition, bool isNegated);

/// `term >= value`, or `term < value`.
struct Bound {
  Words value;
  bool isUpper = false;
};
/// For a test that compares `term` itself with an integer.
std::optional<Bound> asBound(const Test& test, const std::string& term);

} // namespace approxcc::contraction
