#pragma once

#include "support/json.h"

#include <approxcc/protocol/formula.h>

#include <span>
#include <string>
#include <vector>

namespace approxcc {

/// A cheap expression of a region's inputs, in postfix order. A condition is 1 where it holds, and else 0.
struct Formula {
  struct Step {
    formula::Operation operation = formula::kConstant;
    /// It rounds its operands and its result to float.
    bool isNarrow = false;
    /// A constant, or an input's index.
    double number = 0;
    std::vector<unsigned> bits;

    auto operator<=>(const Step&) const = default;
  };

  std::vector<Step> steps;

  static Formula constant(double value) { return {{{.number = value}}}; }
  static Formula input(std::size_t index);
  /// Empty if an operand is.
  static Formula of(formula::Operation operation, bool isNarrow, const std::vector<Formula>& operands);

  [[nodiscard]] bool isEmpty() const { return steps.empty(); }
  /// Those of its last step.
  [[nodiscard]] std::vector<Formula> operands() const;
  /// For `formula::evaluate`.
  [[nodiscard]] std::vector<unsigned> words() const;
  /// Whether it has one value, can be evaluated beside another, and reads only so many inputs.
  [[nodiscard]] bool isWhole(std::size_t inputs) const;

  auto operator<=>(const Formula&) const = default;
};

/// It holds where any of them does. Empty if there are none.
Formula anyOf(std::span<const Formula> conditions);

/// How an operation is written.
struct OperationTraits {
  formula::Operation operation;
  /// In JSON, with `f` after it if it is narrow.
  std::string_view token;
  /// Patterns, with `{0}` for the first operand: C++, and for people.
  const char* code;
  const char* words;
  bool isCondition = false;
};
const OperationTraits& traitsOf(formula::Operation operation);

/// One of those patterns, with its operands.
std::string filledIn(std::string pattern, const std::vector<std::string>& operands);

/// For people: `rate = 0`, `1.5 < x and x < 2`.
std::string describeFormula(const Formula& formula, std::span<const std::string> inputs);

json::Value toJSON(const Formula& formula);
bool fromJSON(const json::Value& value, Formula& formula, json::Path path);

} // namespace approxcc
