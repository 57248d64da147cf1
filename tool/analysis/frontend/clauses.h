#pragma once

#include "ir/diagnostic.h"
#include "ir/metric.h"
#include "support/error.h"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace approxcc {

/// A token of a pragma, after macro expansion.
struct ClauseToken {
  std::string spelling;
  Location location;
};
using ClauseTokens = std::vector<ClauseToken>;

/// A malformed pragma.
class ClauseError : public Error {
public:
  template <class... Args>
  ClauseError(Location location, const char* pattern, Args&&... args)
      : Error(text(pattern, std::forward<Args>(args)...)), location(std::move(location)) {}
  Location location;
};

/// An input or output as a clause names it, without spaces.
struct ValueName {
  std::string name;
  Location location;
};

struct RangeClause {
  ValueName input;
  ClauseTokens low;
  ClauseTokens high;
  bool logarithmic = false;
};

/// Constant expressions stay tokens, because their values may differ between a template's instantiations.
struct Clauses {
  std::string name;
  ClauseTokens budget;
  bool budgetIsPercentage = false;
  std::optional<Metric> metric;
  ClauseTokens floor;
  std::string technique;
  std::vector<RangeClause> ranges;
  std::vector<ValueName> inputs;
  std::vector<ValueName> outputs;
  bool isMatrix = false;
  /// The arguments of `matmul(...)`.
  std::vector<ClauseTokens> contraction;
};

/// Reads what follows `#pragma approx`. Throws ClauseError.
Clauses parseClauses(const ClauseTokens& tokens);

/// Whether `name`, from a clause, is `value` or an array or struct that holds it.
bool covers(const ValueName& name, std::string_view value);

/// The index of the range that applies to an input. An element's own range wins over its array's.
std::optional<std::size_t> rangeClauseOf(const Clauses& clauses, std::string_view input);

// constant_expression.cpp
/// An integer divides as C++ divides it.
struct Number {
  double value = 0;
  bool isInteger = false;
};

/// The value of a named constant, given as the parts between `::`.
using ConstantLookup = std::function<std::optional<Number>(const std::vector<std::string>& name)>;

/// Evaluates a clause's expression, of literals, named constants, arithmetic, casts and a few math functions.
/// Throws ClauseError unless the result is finite.
double evaluateConstant(const ClauseTokens& tokens, const ConstantLookup& lookup);

} // namespace approxcc
