#include "tune/search/proposals.h"

#include "tune/search/choice.h"
#include "tune/search/promising_mixes.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cmath>

namespace approxcc::tuning {
namespace {

/// Options with a smaller share of the requested error are likely to cost more than is needed.
constexpr double kNearError = 0.25;
constexpr std::size_t kMaxSchedules = 5;
constexpr double kMaxScheduleCost = 3;
constexpr double kClearlyCheaper = 0.85;

} // namespace

bool isTried(const Record& record, const Mix& mix) {
  return llvm::any_of(record.trials, [&](const MeasuredMix& trial) { return trial.mix == mix; });
}

bool isNested(const Space& space, const Mix& mix) {
  for (const auto& [region, option] : llvm::zip(space, mix))
    for (const std::size_t inner : region.inner)
      if (option != kExact && inner < mix.size() && mix[inner] != kExact) return true;
  return false;
}

Mix Proposals::alone(std::size_t region, std::size_t option) const {
  Mix mix(record.regions.size(), kExact);
  mix[region] = option;
  return mix;
}

bool Proposals::gains(std::size_t region) const {
  return llvm::any_of(record.trials, [&](const MeasuredMix& trial) {
    const TimeForecast::Effect effect = times.effect(region, kExact, trial.mix[region]);
    return trial.measurement.succeeded() && effect.change < -2 * effect.noise;
  });
}

std::size_t Proposals::firstGuess(std::size_t region, double limit) const {
  const std::vector<Option>& options = record.regions[region].options;
  const auto rank = [&](std::size_t option) {
    const double error = errors.alone(region, option);
    return std::tuple(!options[option].baselineOf.empty(), std::max(error, limit), options[option].cost);
  };
  std::size_t best = kExact;
  for (std::size_t option = 1; option < options.size(); ++option)
    if (std::isfinite(errors.alone(region, option)) && (best == kExact || rank(option) < rank(best)))
      best = option;
  return best;
}

std::vector<Mix> Proposals::probes() const {
  const double limit = record.margin * std::ranges::min(goal.budgets);
  std::vector<Mix> mixes;
  for (std::size_t region = 0; region < record.regions.size(); ++region)
    if (!times.knows(region)) mixes.push_back(alone(region, firstGuess(region, limit)));
  return mixes;
}

std::vector<OptionRequest> Proposals::requests() const {
  // The regions that gain share a budget evenly.
  double sharing = 0;
  for (std::size_t region = 0; region < record.regions.size(); ++region)
    if (record.isForced || gains(region)) sharing = errors.combine(sharing, 1);

  std::vector<OptionRequest> requests;
  for (const auto& [region, space] : llvm::enumerate(record.regions)) {
    if (!times.knows(region)) continue;
    const double probed =
        space.options[firstGuess(region, record.margin * std::ranges::min(goal.budgets))].error;
    for (const double budget : goal.budgets) {
      const double requested =
          record.margin * budget / std::max(sharing, 1.0) / errors.amplification(region, probed);
      const bool isServed = llvm::any_of(llvm::drop_begin(space.options), [&](const Option& option) {
        return option.baselineOf.empty() && option.error <= requested &&
               option.error >= kNearError * requested;
      });
      // A more accurate option costs more, and so gains even less.
      if (!isServed && (record.isForced || gains(region) || requested > probed))
        requests.push_back({region, requested});
    }
  }
  return requests;
}

std::vector<Mix> Proposals::improvements() const {
  std::vector<Mix> mixes;
  for (const auto& [mix, measurement] : record.trials)
    if (!measurement.succeeded())
      for (const std::size_t region : errors.suspects(mix))
        if (Mix suspect = alone(region, mix[region]); !isTried(record, suspect))
          mixes.push_back(std::move(suspect));
  if (!mixes.empty()) return mixes;
  for (const double budget : goal.budgets)
    llvm::append_range(mixes, promisingMixes(record, times, errors, budget));
  return mixes;
}

std::vector<Mix> Proposals::otherSchedules(const Mix& mix, std::size_t region) const {
  const std::vector<Option>& options = record.regions[region].options;
  const Option& current = options[mix[region]];
  std::set<std::string> tried = {current.schedule};
  // With much dearer arithmetic, a schedule's effect was lost in the rest.
  for (const MeasuredMix& trial : record.trials)
    if (const Option& option = options[trial.mix[region]];
        trial.mix[region] != kExact && option.cost <= kMaxScheduleCost * current.cost)
      tried.insert(option.schedule);

  std::vector<Mix> mixes;
  for (const auto& [index, option] : llvm::drop_begin(llvm::enumerate(options)))
    if (option.arithmetic == current.arithmetic && !tried.contains(option.schedule) &&
        option.cost <= kMaxScheduleCost * current.cost)
      mixes.emplace_back(mix)[region] = index;
  std::ranges::stable_sort(mixes, {}, [&](const Mix& each) { return options[each[region]].cost; });
  mixes.resize(std::min(mixes.size(), kMaxSchedules + 1 - std::min(tried.size(), kMaxSchedules + 1)));
  return mixes;
}

std::optional<Mix> Proposals::cheaperInSchedule(const Mix& mix, std::size_t region, double budget) const {
  const std::vector<Option>& options = record.regions[region].options;
  const Option& current = options[mix[region]];
  const auto isCheaper = [&](const Option& option) {
    return option.schedule == current.schedule && option.cost < kClearlyCheaper * current.cost;
  };
  if (llvm::any_of(record.trials,
                   [&](const MeasuredMix& trial) { return isCheaper(options[trial.mix[region]]); }))
    return std::nullopt;
  double others = 0;
  for (const auto& [other, option] : llvm::enumerate(mix))
    if (other != region) others = errors.combine(others, errors.alone(other, option));
  std::optional<Mix> cheapest;
  for (const auto& [index, option] : llvm::drop_begin(llvm::enumerate(options)))
    if (isCheaper(option) && errors.combine(others, errors.alone(region, index)) <= record.margin * budget &&
        (!cheapest || option.cost < options[(*cheapest)[region]].cost))
      cheapest.emplace(mix)[region] = index;
  return cheapest;
}

std::vector<Mix> Proposals::otherTechniques(const MeasuredMix& best, std::size_t region,
                                            double budget) const {
  const std::vector<Option>& options = record.regions[region].options;
  const auto techniqueOf = [&](std::size_t option) {
    return options[option].setting.isExact() ? nullptr : &options[option].setting.approximation->technique();
  };
  std::set<const Technique*> seen = {nullptr};
  for (const MeasuredMix& trial : record.trials) seen.insert(techniqueOf(trial.mix[region]));
  std::vector<std::size_t> byCost(options.size());
  std::iota(byCost.begin(), byCost.end(), 0);
  std::ranges::stable_sort(byCost, {}, [&](std::size_t option) { return options[option].cost; });
  const double costToBeat = kClearlyCheaper * options[kExact].cost / record.speedUp(best.measurement);

  std::vector<Mix> mixes;
  for (const std::size_t option : byCost)
    if (options[option].cost < costToBeat && errors.alone(region, option) <= record.margin * budget &&
        seen.insert(techniqueOf(option)).second)
      mixes.emplace_back(best.mix)[region] = option;
  std::erase_if(mixes, [&](const Mix& mix) { return isNested(record.regions, mix); });
  return mixes;
}

std::vector<Mix> Proposals::neighbours() const {
  std::vector<Mix> mixes;
  for (const auto& [region, space] : llvm::enumerate(record.regions)) {
    std::optional<Mix> start;
    for (const double budget : goal.budgets) {
      const MeasuredMix& best = record.trials[bestTrial(record, budget)];
      llvm::append_range(mixes, otherTechniques(best, region, budget));
      if (best.mix[region] == kExact) continue;
      if (!start || otherSchedules(*start, region).empty()) start = best.mix;
      const auto [change, noise] = times.effect(region, kExact, best.mix[region]);
      if (-change > best.measurement.time())
        if (std::optional<Mix> cheaper = cheaperInSchedule(best.mix, region, budget))
          mixes.push_back(*cheaper);
      if (!record.isForced && -change < std::max(3 * noise, kLeastPromise * best.measurement.time()))
        mixes.emplace_back(best.mix)[region] = kExact;
    }
    // A region that should gain and does not may only have had too dear an option, or the wrong schedule.
    const double limit = record.margin * std::ranges::max(goal.budgets);
    if (const std::size_t guess = firstGuess(region, limit);
        !start && errors.alone(region, guess) <= limit &&
        space.options[guess].cost < space.options[kExact].cost && times.knows(region) && !gains(region))
      start = mixes.emplace_back(alone(region, guess));
    if (start) llvm::append_range(mixes, otherSchedules(*start, region));
  }
  return mixes;
}

Mix Proposals::rescheduled(Mix mix, bool isDeferred) const {
  for (const auto& [space, chosen] : llvm::zip_equal(record.regions, mix)) {
    const Option& own = space.options[chosen];
    const auto other = llvm::find_if(space.options, [&](const Option& option) {
      return option.setting.approximation == own.setting.approximation &&
             option.setting.coversDifferences == own.setting.coversDifferences &&
             option.setting.isDeferred == isDeferred && (isDeferred || option.cost <= own.cost);
    });
    if (other != space.options.end()) chosen = other - space.options.begin();
  }
  return mix;
}

std::vector<Mix> Proposals::deferrals() const {
  std::vector<Mix> mixes;
  for (const double budget : goal.budgets)
    for (const bool isDeferred : {true, false})
      mixes.push_back(rescheduled(record.trials[bestTrial(record, budget)].mix, isDeferred));
  return mixes;
}

std::vector<Mix> Proposals::baselines() const {
  std::vector<Mix> mixes;
  for (const double budget : goal.budgets) {
    Mix& mix = mixes.emplace_back(record.trials[bestTrial(record, budget)].mix);
    for (const auto& [space, chosen] : llvm::zip_equal(record.regions, mix)) {
      const Option& doubting = space.options[chosen];
      const auto baseline = llvm::find_if(space.options, [&](const Option& option) {
        return option.baselineOf == doubting.arithmetic && option.schedule == doubting.schedule &&
               option.exactShare == doubting.exactShare;
      });
      if (chosen != kExact && baseline != space.options.end()) chosen = baseline - space.options.begin();
    }
  }
  return mixes;
}

} // namespace approxcc::tuning
