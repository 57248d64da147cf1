#include "store/tuning/record.h"

#include "ir/measure.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace approxcc::tuning {
namespace {

/// As shares of the time: what is assumed of a single run, and what runs that happen to agree still leave open.
constexpr double kSingleRunNoise = 0.03;
constexpr double kLeastNoise = 0.002;
/// From a trimmed mean deviation to the standard error of a median, for normal noise.
constexpr double kDeviationToError = 2;

} // namespace

bool Measurement::isSlowerOnValidation() const {
  // That run is timed less often than a trial, so a smaller loss could be noise.
  constexpr double kLeastSpeedUp = 0.95;
  return validationSpeedUp.value_or(1) < kLeastSpeedUp;
}

double Measurement::time() const {
  if (times.empty()) return 0;
  std::vector<double> sorted = times;
  std::ranges::sort(sorted);
  return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

double Measurement::timeNoise() const {
  const double median = time();
  if (times.size() < 2) return kSingleRunNoise * median;
  std::vector<double> deviations;
  deviations.reserve(times.size());
  for (const double each : times) deviations.push_back(std::abs(each - median));
  // A run that something else held up says nothing about the median.
  std::ranges::sort(deviations);
  deviations.resize(times.size() - (times.size() / 4));
  const double deviation = std::reduce(deviations.begin(), deviations.end()) / std::size(deviations);
  return std::max(kDeviationToError * deviation / std::sqrt(times.size()), kLeastNoise * median);
}

double Record::speedUp(const Measurement& measurement) const {
  return measurement.time() > 0 ? trials.front().measurement.time() / measurement.time() : 1;
}

double Record::exactShare(const MeasuredMix& trial) const {
  if (approximatedCount(trial.mix) == 0) return 1;
  double expected = 0;
  for (const auto& [region, option] : llvm::zip_equal(regions, trial.mix))
    if (option != kExact) expected = std::max(expected, region.options[option].exactShare);
  return trial.measurement.exactShare.value_or(expected);
}

std::string Record::describe(const Mix& mix) const {
  std::vector<std::string> parts;
  for (const auto& [region, option] : llvm::zip_equal(regions, mix))
    parts.push_back(region.name + ": " + region.options[option].label);
  return llvm::join(parts, "; ");
}

std::string Record::describeError(double error) const { return formatQuality(metric, error); }

std::string Record::describeVeto(const Choice& choice) const {
  const Measurement& vetoed = trials[choice.vetoed.value_or(choice.trial)].measurement;
  if (vetoed.breaksOnValidation(choice.budget))
    return "error was " + describeError(vetoed.validationError.value_or(0));
  return text("speed-up was {0:f2}", vetoed.validationSpeedUp.value_or(1));
}

} // namespace approxcc::tuning
