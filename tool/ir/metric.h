#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string_view>

namespace approxcc {

enum class Metric : std::uint8_t { L2, L1, MeanRel, P99Rel, MaxRel, MaxAbs, Mismatch, Rmse, Psnr, Each };

/// The share of a budget that a choice may use, which leaves room for calls that no sample had.
inline constexpr double kAverageMargin = 0.9;
inline constexpr double kMaximumMargin = 0.7;

struct MetricTraits {
  Metric metric;
  std::string_view name;
  /// Each value's error is divided by its own size.
  bool isRelative = false;
  /// It is in the output's unit, and never a percentage.
  bool hasUnit = false;
  double margin = kAverageMargin;
  /// Otherwise it only judges a program's result.
  bool isForRegions = true;
  /// What the report says that one call's error is.
  std::string_view meaning = "its distance from the exact value, over that value's size";
};

inline constexpr auto kMetrics = std::to_array<MetricTraits>({
    {.metric = Metric::Each, .name = "each", .isRelative = true},
    {.metric = Metric::L2,
     .name = "l2",
     .meaning = "its distance from the exact value, over the root mean square of all exact values"},
    {.metric = Metric::L1,
     .name = "l1",
     .meaning = "its distance from the exact value, over the mean size of all exact values"},
    {.metric = Metric::MeanRel, .name = "mean_rel", .isRelative = true},
    {.metric = Metric::P99Rel, .name = "p99_rel", .isRelative = true},
    {.metric = Metric::MaxRel, .name = "max_rel", .isRelative = true, .margin = kMaximumMargin},
    {.metric = Metric::MaxAbs,
     .name = "max_abs",
     .hasUnit = true,
     .margin = kMaximumMargin,
     .meaning = "its distance from the exact value"},
    {.metric = Metric::Mismatch, .name = "mismatch", .meaning = "100% if it differs from the exact value"},
    {.metric = Metric::Rmse, .name = "rmse", .hasUnit = true, .isForRegions = false},
    {.metric = Metric::Psnr, .name = "psnr", .isForRegions = false},
});

/// For real numbers, wherever no metric is named.
inline constexpr Metric kDefaultMetric = Metric::Each;

constexpr const MetricTraits& traitsOf(Metric metric) {
  return *std::ranges::find(kMetrics, metric, &MetricTraits::metric);
}
constexpr std::string_view nameOf(Metric metric) { return traitsOf(metric).name; }

constexpr auto regionMetrics() { return std::views::filter(kMetrics, &MetricTraits::isForRegions); }

constexpr std::optional<Metric> regionMetricNamed(std::string_view name) {
  for (const MetricTraits& each : regionMetrics())
    if (each.name == name) return each.metric;
  return std::nullopt;
}

} // namespace approxcc
