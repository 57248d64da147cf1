#pragma once

#include <cstddef>
#include <vector>

// The members are those of docs/formats.md, "Breakdowns".
namespace approxcc {

inline constexpr int kBinsPerDecade = 4;

/// The calls' errors along one input. The lists have one length, and an error that is not finite is infinite.
struct ErrorCurve {
  std::size_t input = 0;
  bool logarithmic = false;
  std::vector<double> at;
  std::vector<double> mean;
  std::vector<double> largest;
  bool operator==(const ErrorCurve&) const = default;
};

/// How one output's held-out errors are spread, in the unit of its budget.
struct Breakdown {
  std::size_t withoutError = 0;
  std::size_t unbounded = 0;
  /// `counts[i]` calls have an error of at most `lowest` times ten to the (i + 1) / kBinsPerDecade.
  double lowest = 1;
  std::vector<std::size_t> counts;
  std::vector<ErrorCurve> curves;
  bool operator==(const Breakdown&) const = default;
};

} // namespace approxcc
