#pragma once

#include "technique/network/candidate.h"

#include <functional>
#include <string>

namespace approxcc {

/// How a model's numbers reach its code.
struct Numbers {
  /// Gives an expression of the type's working type.
  std::function<std::string(double value, ScalarType type)> expression;
  /// If not, the code must also serve a model with other clamps and signs.
  bool areFixed;

  std::string operator()(double value, ScalarType type) const { return expression(value, type); }
};

/// The statements from the inputs to the outputs, for a built-in network and a loaded one alike.
std::string networkBody(const Region& region, const Candidate& candidate, const Numbers& numbers);

} // namespace approxcc
