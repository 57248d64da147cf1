#include "tuning/time_forecast.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

namespace approxcc::tuning {
namespace {

std::size_t distance(const Mix& one, const Mix& other) {
  std::size_t differing = 0;
  for (const auto& [first, second] : llvm::zip_equal(one, other)) differing += first != second ? 1 : 0;
  return differing;
}

/// The trial that differs in the fewest regions, and of those the fastest, whose noise is the least.
const MeasuredMix& nearest(const Mix& mix, std::span<const MeasuredMix> trials) {
  return *std::ranges::min_element(trials, {}, [&](const MeasuredMix& each) {
    return std::tuple(!each.measurement.succeeded(), distance(mix, each.mix), each.measurement.time());
  });
}

} // namespace

TimeForecast::TimeForecast(const Record& record)
    : record(record), known(record.regions.size()),
      fastest(record.regions.size(), std::numeric_limits<double>::infinity()) {
  for (const auto& [index, trial] : llvm::drop_begin(llvm::enumerate(record.trials)))
    if (trial.measurement.succeeded())
      learn(trial, nearest(trial.mix, std::span(record.trials).first(index)));
}

TimeForecast::Effect TimeForecast::effect(std::size_t region, std::size_t option) const {
  if (option == kExact || known[region].empty()) return {};
  if (const auto found = known[region].find(option); found != known[region].end()) return found->second;

  const std::vector<Option>& options = record.regions[region].options;
  const Option& wanted = options[option];
  // Estimates say little about schedules, so a measured option of the same schedule is the best guide.
  const auto& [index, measured] = *std::ranges::min_element(known[region], {}, [&](const auto& each) {
    const bool isAlike = options[each.first].schedule == wanted.schedule;
    return std::pair(!isAlike,
                     isAlike ? std::abs(options[each.first].cost - wanted.cost) : each.second.change);
  });
  const double cost = options[index].cost;
  const double exactCost = options[kExact].cost;
  // At most, the region is all that the program does.
  double secondsPerCost = fastest[region] / cost;
  if (measured.change < -measured.noise && exactCost > cost)
    secondsPerCost = std::min(secondsPerCost, -measured.change / (exactCost - cost));
  return {.change = measured.change + (secondsPerCost * (wanted.cost - cost)), .noise = measured.noise};
}

/// What the forecast missed is put down to the options that it knew least, by the size of their change.
void TimeForecast::learn(const MeasuredMix& trial, const MeasuredMix& neighbour) {
  const double noise = std::hypot(trial.measurement.timeNoise(), neighbour.measurement.timeNoise());
  double missed = trial.measurement.time() - neighbour.measurement.time();
  std::map<std::size_t, double> weights;
  double totalWeight = 0;
  for (const auto& [region, option, before] : llvm::enumerate(trial.mix, neighbour.mix)) {
    if (option == before) continue;
    const Effect expected = effect(region, option);
    const double step = expected.change - effect(region, before).change;
    missed -= step;
    if (option != kExact && (!known[region].contains(option) || expected.noise > 2 * noise))
      totalWeight += weights[region] = std::abs(step) + noise + std::numeric_limits<double>::min();
  }
  for (const auto& [region, weight] : weights) {
    const double change = effect(region, trial.mix[region]).change + (missed * (weight / totalWeight));
    known[region][trial.mix[region]] = {.change = change, .noise = noise};
  }
  for (const auto& [region, option] : llvm::enumerate(trial.mix))
    if (option != kExact) fastest[region] = std::min(fastest[region], trial.measurement.time());
}

} // namespace approxcc::tuning
