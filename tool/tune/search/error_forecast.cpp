#include "tune/search/error_forecast.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace approxcc::tuning {
namespace {

constexpr double kInfinite = std::numeric_limits<double>::infinity();
/// From independent errors to errors that all point one way.
constexpr std::array kAddingExponents = {2.0, 1.4, 1.0};
/// Large enough to act as a maximum.
constexpr double kLargestExponent = 200;
/// An error that was not measured alone may turn out this much smaller.
constexpr double kLuck = 0.6;
/// Keeps ratios of errors finite.
constexpr double kTinyError = 1e-12;

double logRatio(double one, double other) { return std::log((one + kTinyError) / (other + kTinyError)); }

bool hasUsableOutput(const Measurement& measurement) {
  return measurement.succeeded() && std::isfinite(measurement.error);
}

} // namespace

ErrorForecast::ErrorForecast(const Record& record, const Goal& goal)
    : record(record), goal(goal), failed(record.regions.size()), ruinous(record.regions.size(), kInfinite) {
  learnAll(goal.errorsAdd
               ? *std::ranges::min_element(kAddingExponents, {}, [&](double each) { return learnAll(each); })
               : kLargestExponent);
  for (const MeasuredMix& trial : record.trials)
    if (!hasUsableOutput(trial.measurement)) blame(trial);
}

double ErrorForecast::alone(std::size_t region, std::size_t option) const {
  if (option == kExact) return 0;
  if (failed[region].contains(option)) return kInfinite;
  const Option& wanted = record.regions[region].options[option];
  if (const auto found = known[region].find(wanted.arithmetic); found != known[region].end())
    return found->second.alone;
  return wanted.error >= ruinous[region]
             ? kInfinite
             : wanted.error * amplification(region, wanted.error, wanted.setting.coversDifferences);
}

double ErrorForecast::hope(std::size_t region, std::size_t option) const {
  const double expected = alone(region, option);
  if (option == kExact || std::isinf(expected)) return expected;
  const Option& wanted = record.regions[region].options[option];
  if (isMeasured(region, option) && !known[region].at(wanted.arithmetic).isInferred) return expected;
  return kLuck * std::min(expected, wanted.error * amplification(region, wanted.error,
                                                                 wanted.setting.coversDifferences));
}

bool ErrorForecast::isMeasured(std::size_t region, std::size_t option) const {
  return option == kExact || known[region].contains(record.regions[region].options[option].arithmetic);
}

double ErrorForecast::amplification(std::size_t region, double ownError, bool coversDifferences) const {
  if (known[region].empty()) return goal.amplifications[region];
  const Known& nearest =
      std::ranges::min_element(known[region], {}, [&](const auto& each) {
        return std::tuple(each.second.coversDifferences != coversDifferences, each.second.isInferred,
                          std::abs(logRatio(each.second.own, ownError)));
      })->second;
  // What differences make of an error says nothing of the other calls.
  const auto leavesDifferences = [](const Option& option) { return !option.setting.coversDifferences; };
  if (nearest.coversDifferences && !coversDifferences &&
      llvm::any_of(llvm::drop_begin(record.regions[region].options), leavesDifferences))
    return goal.amplifications[region];
  return std::exp(logRatio(nearest.alone, nearest.own));
}

double ErrorForecast::combine(double one, double other) const {
  const auto [less, more] = std::minmax(one, other);
  if (less == 0 || std::isinf(more)) return more;
  return more * std::pow(1 + std::pow(less / more, exponent), 1 / exponent);
}

std::vector<std::size_t> ErrorForecast::suspects(const Mix& mix) const {
  std::vector<std::size_t> regions;
  for (std::size_t region = 0; region < mix.size(); ++region)
    if (mix[region] != kExact && llvm::none_of(record.trials, [&](const MeasuredMix& trial) {
          return trial.mix[region] == mix[region] && hasUsableOutput(trial.measurement);
        }))
      regions.push_back(region);
  return regions;
}

double ErrorForecast::learnAll(double candidateExponent) {
  exponent = candidateExponent;
  known.assign(record.regions.size(), {});
  std::vector<const MeasuredMix*> trials;
  for (const MeasuredMix& trial : llvm::drop_begin(record.trials))
    if (hasUsableOutput(trial.measurement)) trials.push_back(&trial);
  std::ranges::stable_sort(trials, {},
                           [](const MeasuredMix* trial) { return approximatedCount(trial->mix); });
  double misfit = 0;
  for (const MeasuredMix* trial : trials) misfit += learn(*trial);
  return misfit;
}

/// The options that are new share what the others leave unexplained. Returns the misfit where none is new.
double ErrorForecast::learn(const MeasuredMix& trial) {
  const double error = trial.measurement.error;
  double explained = 0;
  double expected = 0;
  std::map<std::size_t, double> fresh;
  for (const auto& [region, option] : llvm::enumerate(trial.mix)) {
    if (isMeasured(region, option))
      explained = combine(explained, alone(region, option));
    else
      expected = combine(expected, fresh[region] = alone(region, option) + kTinyError);
  }
  if (fresh.empty()) return std::pow(logRatio(explained, error), 2);

  const double rest =
      explained < error ? error * std::pow(1 - std::pow(explained / error, exponent), 1 / exponent) : 0;
  // Beside a larger error, a small one cannot be told from none.
  const double scale = std::max(rest, std::min(expected / 2, error)) / expected;
  for (const auto& [region, part] : fresh) {
    const Option& option = record.regions[region].options[trial.mix[region]];
    known[region][option.arithmetic] = {.own = option.error,
                                        .alone = part * scale,
                                        .isInferred = approximatedCount(trial.mix) > 1,
                                        .coversDifferences = option.setting.coversDifferences};
  }
  return 0;
}

void ErrorForecast::blame(const MeasuredMix& trial) {
  const std::vector<std::size_t> regions = suspects(trial.mix);
  if (regions.size() != 1) return;
  const std::size_t region = regions.front();
  failed[region].insert(trial.mix[region]);
  if (record.regions[region].options[trial.mix[region]].setting.coversDifferences) return;
  if (trial.measurement.succeeded() || trial.measurement.ending == Ending::BadOutput)
    ruinous[region] = std::min(ruinous[region], record.regions[region].options[trial.mix[region]].error);
}

} // namespace approxcc::tuning
