// The rule of the metric `each`, for all that measure it.
#ifndef APPROXCC_PROTOCOL_EACH_H
#define APPROXCC_PROTOCOL_EACH_H

namespace approxcc {
namespace each {

/// So many of a thousand values are within the budget,
constexpr unsigned kPerThousand = 999;
/// and none is over so many times the budget.
constexpr double kWorstFactor = 3;

/// The least budget that errors with this quantile and this maximum meet.
constexpr double figure(double quantile, double worst) {
  return quantile > worst / kWorstFactor ? quantile : worst / kWorstFactor;
}

/// Whole numbers are levels of a quantity, whose last one is rounding, only if there are more than so many. Fewer are
/// codes.
constexpr unsigned kMostCodes = 16;

/// The step between two results that can be stored or printed. So much of an error is the result's own rounding.
struct Step {
  /// As a share of the result's size.
  double relative = 0;
  double absolute = 0;

  constexpr bool operator==(const Step& other) const {
    return relative == other.relative && absolute == other.absolute;
  }
};

} // namespace each
} // namespace approxcc

#endif
