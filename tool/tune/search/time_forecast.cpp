#include "tune/search/time_forecast.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cmath>

namespace approxcc::tuning {
namespace {

/// How far estimates of cost may be off: all of a region's, those of one schedule, of one arithmetic, and each alone.
constexpr double kRegionDoubt = 0.5;
constexpr double kScheduleDoubt = 0.3;
constexpr double kArithmeticDoubt = 0.1;
constexpr double kOptionDoubt = 0.05;
/// Regions share caches and registers, so their terms add only roughly: to this share of a trial's time.
constexpr double kInterplay = 0.004;
/// Estimates that are closer than this share cannot tell how much time a unit of cost takes.
constexpr double kLeastCostGap = 0.25;

double square(double number) { return number * number; }

/// The seconds that a unit of the region's cost takes, roughly. Unset if it has never run well.
std::optional<double> secondsPerCost(const Record& record, std::size_t region) {
  const std::vector<Option>& options = record.regions[region].options;
  const Measurement& exact = record.trials.front().measurement;
  std::optional<double> least;
  for (const auto& [mix, measurement] : record.trials) {
    if (mix[region] == kExact || !measurement.succeeded()) continue;
    const double cost = options[mix[region]].cost;
    // At most, the region is all that the program does.
    double seconds = measurement.time() / cost;
    if (!least) {
      const double change =
          std::abs(measurement.time() - exact.time()) + exact.timeNoise() + measurement.timeNoise();
      seconds =
          std::min(seconds, change / std::max(std::abs(options[kExact].cost - cost), kLeastCostGap * cost));
    }
    least = std::min(seconds, least.value_or(seconds));
  }
  return least;
}

} // namespace

TimeForecast::TimeForecast(const Record& record) : isKnown(record.regions.size()), means(1) {
  for (const RegionSpace& region : record.regions) {
    firstTerm.push_back(means.size());
    means.resize(means.size() + region.options.size());
  }
  covariances.assign(means.size(), std::vector<double>(means.size()));
  means[0] = record.trials.front().measurement.time();
  covariances[0][0] = square(means[0]);
  for (std::size_t region = 0; region < record.regions.size(); ++region) expect(record, region);
  for (const MeasuredMix& trial : record.trials)
    if (trial.measurement.succeeded()) learn(trial);
}

TimeForecast::Effect TimeForecast::effect(std::size_t region, std::size_t from, std::size_t to) const {
  return effectOf({{firstTerm[region] + from, -1}, {firstTerm[region] + to, 1}});
}

TimeForecast::Effect TimeForecast::effect(const Mix& from, const Mix& to) const {
  Sum sum;
  for (const auto& [first, before, after] : llvm::zip_equal(firstTerm, from, to))
    if (before != after) sum.insert(sum.end(), {{first + before, -1}, {first + after, 1}});
  return effectOf(sum);
}

TimeForecast::Effect TimeForecast::effectOf(const Sum& sum) const {
  double mean = 0;
  double variance = 0;
  for (const auto& [i, sign] : sum) {
    mean += sign * means[i];
    for (const auto& [j, otherSign] : sum) variance += sign * otherSign * covariances[i][j];
  }
  return {.change = mean, .noise = std::sqrt(std::max(variance, 0.0))};
}

void TimeForecast::expect(const Record& record, std::size_t region) {
  const std::optional<double> seconds = secondsPerCost(record, region);
  if (!seconds) return;
  isKnown[region] = true;
  const std::vector<Option>& options = record.regions[region].options;
  const std::size_t first = firstTerm[region];
  for (const auto& [i, one] : llvm::drop_begin(llvm::enumerate(options))) {
    means[first + i] = *seconds * (one.cost - options[kExact].cost);
    for (const auto& [j, other] : llvm::drop_begin(llvm::enumerate(options))) {
      const double shared = square(kRegionDoubt) +
                            (one.schedule == other.schedule ? square(kScheduleDoubt) : 0) +
                            (one.arithmetic == other.arithmetic ? square(kArithmeticDoubt) : 0) +
                            (i == j ? square(kOptionDoubt) : 0);
      // The exact code, which all options save, may take any part of the program's time.
      covariances[first + i][first + j] =
          square(means[0]) + (square(*seconds) * one.cost * other.cost * shared);
    }
  }
}

void TimeForecast::learn(const MeasuredMix& trial) {
  const double time = trial.measurement.time();
  std::vector<std::size_t> terms = {0};
  for (const auto& [first, option] : llvm::zip_equal(firstTerm, trial.mix)) terms.push_back(first + option);

  std::vector<double> withTime(means.size());
  for (const std::size_t term : terms)
    for (std::size_t i = 0; i < means.size(); ++i) withTime[i] += covariances[term][i];
  double surprise = time;
  double variance = square(trial.measurement.timeNoise()) + square(kInterplay * time);
  for (const std::size_t term : terms) {
    surprise -= means[term];
    variance += withTime[term];
  }
  if (variance <= 0) return;
  for (std::size_t i = 0; i < means.size(); ++i) {
    const double gain = withTime[i] / variance;
    means[i] += gain * surprise;
    for (std::size_t j = 0; gain != 0 && j < means.size(); ++j) covariances[i][j] -= gain * withTime[j];
  }
}

} // namespace approxcc::tuning
