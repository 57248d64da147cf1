#pragma once

#include "technique/model.h"

namespace approxcc {

/// Ends that an output never passes, such as 0 and 1 for a probability. A model's result is brought within them.
struct Limits {
  std::optional<double> low;
  std::optional<double> high;

  /// The result in the output's type, or nothing if that cannot hold it.
  [[nodiscard]] std::optional<double> finish(double result, ScalarType type) const;
  /// The same as statements that define `y<index>` and may clear `trusted`.
  [[nodiscard]] std::string code(const std::string& result, std::size_t index, ScalarType type) const;
  [[nodiscard]] std::string line() const;
};

bool mapMembers(Members& map, Limits& limits);

} // namespace approxcc
