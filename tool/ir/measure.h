#pragma once

#include "ir/region.h"
#include "support/json.h"

#include <approxcc/protocol/each.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace approxcc {

/// Throws Error, with a suggestion.
Metric parseMetric(std::string_view name);
bool fromJSON(const json::Value& value, Metric& metric, json::Path path);

/// Every error and budget is a number for which less is better. For `psnr` it is the RMSE over the peak: only
/// `parseBudgets` and `formatQuality` know of decibels.
struct Measure {
  Metric metric = Metric::L2;
  /// The smallest denominator of a relative error. Without one it is `defaultFloor` for `each`, and else 0.
  std::optional<double> floor;
  /// For `psnr`. 0 means the largest exact magnitude.
  double peak = 0;
  /// For `each`.
  each::Step step;
};

/// 0 for values that are never zero and keep their sign, and else the median of their sizes that are not zero.
double defaultFloor(std::span<const double> exact);

/// The rounding of results of that type. Whole numbers have one only if `exact` shows them to be no codes.
each::Step stepOf(ScalarType type, std::span<const double> exact);

/// What the figure of `each` is made of.
struct Tail {
  double p999 = 0;
  double worst = 0;
  double floor = 0;

  [[nodiscard]] double figure() const { return each::figure(p999, worst); }
  bool operator==(const Tail&) const = default;
};

Tail measureTail(const Measure& measure, std::span<const double> exact, std::span<const double> approximate);

/// `99.9% within 0.4%, worst 0.9%, floor 0.02`.
std::string describeTail(const Tail& tail);

/// Infinite when a value that should be finite is not. The two have one length.
double measureError(const Measure& measure, std::span<const double> exact,
                    std::span<const double> approximate);

/// Reads `0.1%,1%,0.05`, or `40dB,30` for `psnr`, in the order given. Throws Error.
std::vector<double> parseBudgets(std::string_view list, Metric metric);

/// As `parseBudgets` reads it back.
std::string spellBudget(Metric metric, double budget);

/// `0.42%`, `0.003` for an absolute metric, `41.2 dB`, or `unbounded`.
std::string formatQuality(Metric metric, double error);

/// Of a region: `0.12%`, `0.003` for a metric in the output's own unit, or `not finite`.
std::string describeError(Metric metric, double error);

} // namespace approxcc
