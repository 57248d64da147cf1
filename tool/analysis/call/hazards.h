#pragma once

#include "analysis/call/state.h"
#include "ir/region.h"

#include <set>

namespace approxcc {

/// Collects a region's Hazards while it is executed.
class HazardLog {
public:
  void noteConstant(double value);
  /// Its last turn is the new one.
  void noteBranch(const Route& route);
  /// For each value that the region computes.
  void noteValue(const Scalar& value);

  /// Those that depend only on the region's inputs, whose slots are given.
  [[nodiscard]] Hazards among(const std::vector<std::size_t>& inputSlots) const;

private:
  std::set<double> constants;
  std::set<Formula> branches;
  /// Where the code surely jumps, bends or divides, and other differences, which may be 0 at a peak.
  std::set<Formula> sharpSeams;
  std::set<Formula> differences;
};

} // namespace approxcc
