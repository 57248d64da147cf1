// One output's audited error, as sums from which every metric follows and which merge in any order.
#ifndef APPROXCC_PROTOCOL_ERROR_SUMS_H
#define APPROXCC_PROTOCOL_ERROR_SUMS_H

#include "control.h"
#include "each.h"

#include <cmath>
#include <map>
#include <string>

namespace approxcc {

/// With exact `y`, approximate `z` and `r = |z - y| / max(|y|, floor)`. Under `each`, `r` leaves out the output's own rounding.
struct ErrorSums {
  unsigned long long count = 0;
  /// Calls with `z` unequal to `y`.
  unsigned long long mismatches = 0;
  /// The Euclidean norms of `z - y` and of `y`. Their squares might overflow.
  double errorNorm = 0;
  double exactNorm = 0;
  /// The sums of `|z - y|`, `|y|` and `r`.
  double errorSum = 0;
  double exactSum = 0;
  double relativeSum = 0;
  double largestRelative = 0;
  double largestAbsolute = 0;
  /// Calls by the bin of their `r`.
  std::map<unsigned, unsigned long long> histogram;
  /// The calls whose `y` is a whole number, and their mismatches, by its remainder by `control::kRemainders`.
  std::map<unsigned, std::pair<unsigned long long, unsigned long long>> byValue;

  /// The least `r` of a bin. The first takes all small ones, and the last all large ones.
  static double binStart(unsigned bin) {
    if (bin == 0) return 0;
    const double step = static_cast<double>((bin - 1) % control::kBinsPerOctave) / control::kBinsPerOctave;
    return std::ldexp(1 + step,
                      control::kLeastOctave + static_cast<int>((bin - 1) / control::kBinsPerOctave));
  }

  void merge(const ErrorSums& more) {
    count += more.count;
    mismatches += more.mismatches;
    errorNorm = std::hypot(errorNorm, more.errorNorm);
    exactNorm = std::hypot(exactNorm, more.exactNorm);
    errorSum += more.errorSum;
    exactSum += more.exactSum;
    relativeSum += more.relativeSum;
    largestRelative = std::fmax(largestRelative, more.largestRelative);
    largestAbsolute = std::fmax(largestAbsolute, more.largestAbsolute);
    for (const auto& bin : more.histogram) histogram[bin.first] += bin.second;
    for (const auto& value : more.byValue) {
      byValue[value.first].first += value.second.first;
      byValue[value.first].second += value.second.second;
    }
  }

  /// The share of mismatches, for the value that has most.
  double mismatch() const {
    double largest = ratio(static_cast<double>(mismatches), static_cast<double>(count));
    for (const auto& value : byValue)
      largest = std::fmax(
          largest, ratio(static_cast<double>(value.second.second), static_cast<double>(value.second.first)));
    return largest;
  }

  /// A quantile of `r`, rounded up to the end of its bin.
  double relativeQuantile(unsigned perThousand) const {
    unsigned long long seen = 0;
    for (const auto& bin : histogram) {
      seen += bin.second;
      if (seen * 1000 >= count * perThousand && bin.first + 1 < control::kBins)
        return std::fmin(binStart(bin.first + 1), largestRelative);
    }
    return largestRelative;
  }

  /// By the name that a `metric` clause gives. NaN for any other.
  double error(const std::string& metric) const {
    const auto calls = static_cast<double>(count);
    if (metric == "each") return each::figure(relativeQuantile(each::kPerThousand), largestRelative);
    if (metric == "l2") return ratio(errorNorm, exactNorm);
    if (metric == "l1") return ratio(errorSum, exactSum);
    if (metric == "mean_rel") return ratio(relativeSum, calls);
    if (metric == "p99_rel") return relativeQuantile(990);
    if (metric == "max_rel") return largestRelative;
    if (metric == "max_abs") return largestAbsolute;
    if (metric == "mismatch") return mismatch();
    return std::nan("");
  }

private:
  /// A whole that overflowed must not pass for a small error.
  static double ratio(double part, double whole) {
    if (part == 0) return 0;
    return whole > 0 && whole < HUGE_VAL ? part / whole : HUGE_VAL;
  }
};

} // namespace approxcc

#endif
