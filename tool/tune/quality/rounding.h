#pragma once

#include "ir/measure.h"
#include "tune/quality/fields.h"

#include <span>

namespace approxcc {

/// The step between two numbers that a field of a result can hold: its last printed digit, its type's last bit, or an
/// image's last level.
class Rounding {
public:
  /// Both runs count, since a short number may only have lost its zeros. `wanted` are the field's exact values.
  Rounding(const ProgramOutput& exact, const ProgramOutput& other, const Field& field,
           std::span<const double> wanted);

  /// `given`, moved by up to one step toward `wanted`.
  [[nodiscard]] double forgive(double wanted, double given) const;

private:
  each::Step step;
  /// The most significant digits of a printed real number. 0 for any other result.
  int digits = 0;
};

} // namespace approxcc
