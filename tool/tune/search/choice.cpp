#include "tune/search/choice.h"

#include "support/error.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace approxcc::tuning {
namespace {

/// Shares of the time. Approximating at all must gain more than choosing another approximation.
constexpr double kTie = 0.01;
constexpr double kTieWithExact = 0.02;
/// What a choice may give up on today's data, for the sake of tomorrow's.
constexpr double kMostGivenUp = 0.05;
constexpr std::size_t kMostFinalists = 3;
/// Standard errors of a difference that count as beyond the noise.
constexpr double kBeyondNoise = 2.5;

double noiseBetween(const Measurement& one, const Measurement& other) {
  return kBeyondNoise * std::hypot(one.timeNoise(), other.timeNoise());
}

bool tiesWith(const MeasuredMix& trial, const Measurement& fastest) {
  const double tie = approximatedCount(trial.mix) == 0 ? kTieWithExact : kTie;
  // One disturbed run makes the noise as large as the time itself, but explains no gap between all runs.
  constexpr double kBeyondDisturbance = 1.25;
  if (std::ranges::min(trial.measurement.times) > kBeyondDisturbance * std::ranges::max(fastest.times))
    return false;
  return trial.measurement.time() - fastest.time() <=
         std::max(tie * fastest.time(), noiseBetween(trial.measurement, fastest));
}

struct Explanation {
  std::string reason;
  bool isHeldByBudget = false;
};

Explanation explainExact(const Record& record, const Choice& choice, std::size_t region) {
  const std::string budget = record.describeError(choice.budget);
  if (choice.vetoed && record.trials[*choice.vetoed].mix[region] != kExact) {
    if (record.trials[*choice.vetoed].measurement.breaksOnValidation(choice.budget))
      return {text("the tuner's choice broke the budget of {0} on the --validate run", budget), true};
    return {"the tuner's choice was slower than the exact code on the --validate run"};
  }
  if (!record.regions[region].obstacle.empty()) return {record.regions[region].obstacle};
  const MeasuredMix& chosen = record.trials[choice.trial];
  for (const auto& [outer, option] : llvm::zip_equal(record.regions, chosen.mix))
    if (option != kExact && llvm::is_contained(outer.inner, region))
      return {text("it is part of '{0}', which is approximated as a whole", outer.name), true};

  std::vector<const Measurement*> tried;
  std::string failure;
  for (const auto& [mix, measurement] : record.trials) {
    if (mix[region] == kExact) continue;
    if (measurement.succeeded())
      tried.push_back(&measurement);
    else
      failure = measurement.failure;
  }
  if (tried.empty() && failure.empty()) return {"tuning ended before it was tried"};
  if (tried.empty()) return {"its trials failed: " + failure, true};

  const double limit = record.margin * choice.budget;
  const double least = (*std::ranges::min_element(tried, {}, &Measurement::error))->error;
  if (least > limit)
    return {text("in tuning, its least error was {0} ({1}), and a budget of {2} allows {3}",
                 record.describeError(least), record.measure, budget, record.describeError(limit)),
            true};
  if (llvm::any_of(tried,
                   [&](const Measurement* each) { return !tiesWith(chosen, *each) && each->error > limit; }))
    return {text("in tuning, it gained nothing within the budget of {0} ({1})", budget, record.measure),
            true};
  return {text("in tuning, it gained nothing measurable on {0}", record.gpu)};
}

} // namespace

std::vector<std::size_t> eligibleTrials(const Record& record, double budget) {
  std::vector<std::size_t> eligible;
  for (const auto& [index, trial] : llvm::enumerate(record.trials))
    if (index == 0 || (trial.measurement.succeeded() && trial.measurement.error <= record.margin * budget))
      eligible.push_back(index);
  std::ranges::stable_sort(eligible, {}, [&](std::size_t i) { return record.trials[i].measurement.time(); });
  return eligible;
}

namespace {

std::size_t fastestTrial(const Record& record, double budget) {
  const auto countOf = [&](std::size_t i) { return approximatedCount(record.trials[i].mix); };
  std::vector<std::size_t> rivals = eligibleTrials(record, budget);
  if (record.isForced) {
    const std::size_t most = countOf(*std::ranges::max_element(rivals, {}, countOf));
    std::erase_if(rivals, [&](std::size_t i) { return countOf(i) < most; });
  }
  const Measurement& fastest = record.trials[rivals.front()].measurement;
  std::erase_if(rivals, [&](std::size_t i) { return !tiesWith(record.trials[i], fastest); });
  const std::size_t fewest = countOf(*std::ranges::min_element(rivals, {}, countOf));
  std::erase_if(rivals, [&](std::size_t i) { return countOf(i) > fewest; });
  // Noise gives no claim here, or a trial would win by having been disturbed.
  const double limit = (1 + kTie) * record.trials[rivals.front()].measurement.time();
  std::erase_if(rivals, [&](std::size_t i) { return record.trials[i].measurement.time() > limit; });
  return *std::ranges::min_element(rivals, {},
                                   [&](std::size_t i) { return record.trials[i].measurement.error; });
}

/// The eligible trials that could take its place, fastest first. It is one of them.
std::vector<std::size_t> closeTo(const Record& record, double budget, std::size_t fastest) {
  std::vector<std::size_t> close = eligibleTrials(record, budget);
  std::erase_if(close, [&](std::size_t i) {
    return approximatedCount(record.trials[i].mix) != approximatedCount(record.trials[fastest].mix) ||
           record.trials[i].measurement.time() >
               (1 + kMostGivenUp) * record.trials[fastest].measurement.time();
  });
  return close;
}

/// Which of its regions defer their exact calls.
std::vector<bool> deferralsOf(const Record& record, std::size_t trial) {
  std::vector<bool> deferrals;
  for (const auto& [region, option] : llvm::zip_equal(record.regions, record.trials[trial].mix))
    deferrals.push_back(region.options[option].setting.isDeferred.value_or(false));
  return deferrals;
}

} // namespace

std::vector<std::size_t> finalistsOf(const Record& record, double budget) {
  std::vector<std::size_t> finalists = {fastestTrial(record, budget)};
  if (finalists.front() == 0) return {};
  // Trials that run their exact calls alike suffer alike.
  std::set<std::vector<bool>> seen = {deferralsOf(record, finalists.front())};
  for (const std::size_t index : closeTo(record, budget, finalists.front()))
    if (finalists.size() < kMostFinalists && seen.insert(deferralsOf(record, index)).second)
      finalists.push_back(index);
  return finalists;
}

std::size_t bestTrial(const Record& record, double budget) {
  const std::size_t fastest = fastestTrial(record, budget);
  if (!record.trials[fastest].measurement.strayTime) return fastest;
  // Clean data and stray data count alike.
  const auto bothTimes = [&](std::size_t i) {
    const Measurement& measurement = record.trials[i].measurement;
    return (measurement.time() + measurement.strayTime.value_or(HUGE_VAL)) *
           (i == fastest ? 1 - kTieWithExact : 1);
  };
  return std::ranges::min(closeTo(record, budget, fastest), {}, bothTimes);
}

bool isUndecided(const Measurement& one, const Measurement& other) {
  const double noise = noiseBetween(one, other);
  return std::abs(one.time() - other.time()) <= noise &&
         noise > kTieWithExact * std::min(one.time(), other.time());
}

Choice choose(const Record& record, double budget) {
  const std::size_t best = bestTrial(record, budget);
  const Measurement& measured = record.trials[best].measurement;
  if (best != 0 &&
      (measured.breaksOnValidation(budget) || (measured.isSlowerOnValidation() && !record.isForced)))
    return {.budget = budget, .trial = 0, .vetoed = best};
  return {.budget = budget, .trial = best};
}

void dropUnreachableModels(Record& record) {
  // The best trial changes only at budgets that let another one in.
  std::set<std::size_t> reachable;
  for (const Choice& choice : record.choices) reachable.insert(choice.trial);
  for (const MeasuredMix& trial : record.trials)
    if (trial.measurement.succeeded())
      reachable.insert(bestTrial(record, trial.measurement.error / record.margin * (1 + 1e-12)));

  for (auto [index, region] : llvm::enumerate(record.regions))
    for (std::size_t option = 0; option < region.options.size(); ++option)
      if (llvm::none_of(reachable,
                        [&](std::size_t trial) { return record.trials[trial].mix[index] == option; }))
        dropModel(region.options[option]);
}

TunedChoice tunedChoice(const Record& record, std::size_t region, const std::string& recordName) {
  const Choice& choice = record.choices[record.selected];
  const auto& [mix, measurement] = record.trials[choice.trial];
  const Option& option = record.regions[region].options[mix[region]];
  if (mix[region] != kExact && option.setting.isExact())
    fail("the tuning record lacks the model of '{0}'; run 'approxcc tune' again",
         record.regions[region].name);
  const Explanation explanation =
      mix[region] == kExact ? explainExact(record, choice, region) : Explanation();
  return {.setting = option.setting,
          .reason = explanation.reason,
          .isHeldByBudget = explanation.isHeldByBudget,
          .budget = choice.budget,
          .error = std::max(measurement.error, measurement.validationError.value_or(0)),
          .measure = record.measure,
          .metric = record.metric,
          .speedUp = record.speedUp(measurement),
          .gpu = record.gpu,
          .record = recordName};
}

} // namespace approxcc::tuning
