// The metric `each`, for programs that hold their own reference. It shares no code with approxcc's.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace harness {

/// The least of the numbers that so many of each thousand do not exceed.
inline double quantile(std::vector<double> numbers, size_t perThousand) {
  const auto rank = numbers.begin() + (perThousand * numbers.size() + 999) / 1000 - 1;
  std::nth_element(numbers.begin(), rank, numbers.end());
  return *rank;
}

/// The least budget that the results meet, with the default floor and no rounding forgiven.
inline double eachError(const std::vector<double>& exact, const std::vector<float>& found) {
  std::vector<double> sizes, errors;
  for (const double value : exact)
    if (value != 0) sizes.push_back(std::abs(value));
  const auto ends = std::minmax_element(exact.begin(), exact.end());
  const double floor = *ends.first <= 0 && *ends.second >= 0 && !sizes.empty() ? quantile(sizes, 500) : 0;
  for (size_t i = 0; i < exact.size(); ++i) {
    const double error = std::isnan(found[i]) ? HUGE_VAL : std::abs(found[i] - exact[i]);
    errors.push_back(error == 0 ? 0 : error / std::max(std::abs(exact[i]), floor));
  }
  return std::max(quantile(errors, 999), quantile(errors, 1000) / 3);
}

} // namespace harness
