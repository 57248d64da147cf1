#pragma once

#include "ir/metric.h"
#include "support/json.h"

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
  /// The smallest denominator in `*_rel` metrics.
  double floor = 0;
  /// For `psnr`. 0 means the largest exact magnitude.
  double peak = 0;
};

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
