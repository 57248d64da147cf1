#pragma once

#include "ir/region.h"

namespace approxcc {

/// The values of an input's type that lie in its range.
class Axis {
public:
  /// Throws Error if there are none, or if the input has no range.
  explicit Axis(const Input& input);

  /// The least value at 0, and the greatest at 1.
  [[nodiscard]] double at(double position) const;

private:
  ScalarType type;
  Range range;
};

} // namespace approxcc
