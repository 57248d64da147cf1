#pragma once

#include "model/candidate.h"

#include <llvm/Support/JSON.h>

#include <string>

// What the code of a built-in model and that of a loaded one have in common.
namespace approxcc {

/// How a model's numbers reach its code.
class Numbers {
public:
  /// An expression of the type's working type.
  virtual std::string operator()(double value, ScalarType type) = 0;
  /// If not, the code must also serve a model with other clamps and signs.
  [[nodiscard]] virtual bool areFixed() const = 0;

protected:
  ~Numbers() = default;
};

/// The type in which generated code passes a value.
std::string carrierType(ScalarType type);

/// A literal of the type's working type.
std::string literal(double value, ScalarType type);

/// The parameter for an input, in its working type.
std::string inputCode(std::size_t index, ScalarType type);

/// The name of a `device::InPartialWarp`.
std::string inPartialWarp(const Region& region, const Candidate& candidate);

/// A template's values `parameters`, `shape`, `features`, `bypasses`, `doubt`, `outputs` and `results`.
llvm::json::Object modelExpressions(const Region& region, const Candidate& candidate, Numbers& numbers);

} // namespace approxcc
