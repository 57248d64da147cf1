#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace approxcc {

/// How a program's result is compared with the exact run's. It starts as Metric does.
enum class QualityMetric : std::uint8_t { L2, L1, MeanRel, P99Rel, MaxRel, MaxAbs, Mismatch, Rmse, Psnr };

/// In the order of QualityMetric.
inline constexpr std::array<std::string_view, 9> kQualityMetricNames = {
    "l2", "l1", "mean_rel", "p99_rel", "max_rel", "max_abs", "mismatch", "rmse", "psnr"};

constexpr std::string_view nameOf(QualityMetric metric) {
  return kQualityMetricNames[static_cast<std::size_t>(metric)];
}

/// Throws Error, with a suggestion.
QualityMetric qualityMetricNamed(std::string_view name);

/// Every error and budget is a number for which less is better. For `psnr` it is the RMSE over the peak: only
/// `parseBudgets` and `formatQuality` know of decibels.
struct Measure {
  QualityMetric metric = QualityMetric::L2;
  /// The smallest denominator in `*_rel` metrics.
  double floor = 0;
  /// For `psnr`. 0 means the largest exact magnitude.
  double peak = 0;
};

/// Infinite when a value that should be finite is not. The two have one length.
double measureError(const Measure& measure, std::span<const double> exact,
                    std::span<const double> approximate);

/// The share of a budget that a choice may use.
double marginOf(QualityMetric metric);

/// Reads `0.1%,1%,0.05`, or `40dB,30` for `psnr`, in the order given. Throws Error.
std::vector<double> parseBudgets(std::string_view list, QualityMetric metric);

/// As `parseBudgets` reads it back.
std::string spellBudget(QualityMetric metric, double budget);

/// `0.42%`, `0.003` for an absolute metric, `41.2 dB`, or `unbounded`.
std::string formatQuality(QualityMetric metric, double error);

} // namespace approxcc
