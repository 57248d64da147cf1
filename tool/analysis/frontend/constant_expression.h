#pragma once

#include "analysis/frontend/clauses.h"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace approxcc {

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
