#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace approxcc {

enum class Metric : std::uint8_t { L2, L1, MeanRel, P99Rel, MaxRel, MaxAbs, Mismatch };

/// In the order of Metric.
inline constexpr std::array<std::string_view, 7> kMetricNames = {"l2",      "l1",      "mean_rel", "p99_rel",
                                                                 "max_rel", "max_abs", "mismatch"};

constexpr std::string_view nameOf(Metric metric) { return kMetricNames[static_cast<std::size_t>(metric)]; }

constexpr std::optional<Metric> metricNamed(std::string_view name) {
  for (std::size_t i = 0; i < kMetricNames.size(); ++i)
    if (kMetricNames[i] == name) return static_cast<Metric>(i);
  return std::nullopt;
}

} // namespace approxcc
