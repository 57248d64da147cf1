#include "tune/search/promising_mixes.h"

#include "tune/search/choice.h"
#include "tune/search/proposals.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace approxcc::tuning {
namespace {

/// The share of the best trial's time that a region must gain to be worth its error.
constexpr double kLeastGain = 0.005;
constexpr double kForce = 1000;
/// Not every region of a large program will turn out faster than forecast.
constexpr double kLuckyRegions = 3;
constexpr std::size_t kMaxJudgedMixes = 200;
/// Trials over the budget after which safer mixes are tried too, and after which only those are.
constexpr std::size_t kPatience = 2;
constexpr std::size_t kMaxMisses = 5;
constexpr double kCautionPerMiss = 0.02;
constexpr std::size_t kMaxPartialMixes = 1000;
constexpr double kFarDearer = 2;

/// Options for the first regions, with their forecast.
struct Partial {
  Mix mix;
  double change = 0;
  double error = 0;
};

/// Keeps those that no other beats in both time and error. They come fastest first.
void keepFront(std::vector<Partial>& partials) {
  std::vector<Partial> front;
  for (Partial& partial : partials)
    if (front.empty() || partial.error < front.back().error) front.push_back(std::move(partial));
  const std::size_t stride = 1 + (front.size() / kMaxPartialMixes);
  partials.clear();
  for (std::size_t i = 0; i < front.size(); ++i)
    if (i % stride == 0 || i + 1 == front.size()) partials.push_back(std::move(front[i]));
}

/// Whether a trial broke the budget with only a part of the mix's arithmetic.
bool isDoomed(const Record& record, const Mix& mix, double budget) {
  return llvm::any_of(llvm::drop_begin(record.trials), [&](const MeasuredMix& trial) {
    return trial.measurement.succeeded() && trial.measurement.error > record.margin * budget &&
           llvm::all_of(llvm::zip_equal(record.regions, trial.mix, mix), [](const auto& each) {
             const auto& [region, tried, wanted] = each;
             return tried == kExact || region.options[tried].arithmetic == region.options[wanted].arithmetic;
           });
  });
}

/// Whether the mix only adds dear exact warps to a trial that met the budget without them.
bool isDiluted(const Record& record, const Mix& mix, double budget) {
  return llvm::any_of(llvm::drop_begin(record.trials), [&](const MeasuredMix& trial) {
    return trial.measurement.succeeded() && trial.measurement.error <= record.margin * budget &&
           llvm::all_of(llvm::zip_equal(record.regions, trial.mix, mix), [](const auto& each) {
             const auto& [region, tried, wanted] = each;
             const Option &plain = region.options[tried], &mixed = region.options[wanted];
             return tried == wanted ||
                    (mixed.baselineOf == plain.arithmetic && mixed.cost > kFarDearer * plain.cost);
           });
  });
}

struct Prospect {
  const Record& record;
  const TimeForecast& times;
  const ErrorForecast& errors;
  double budget;
  const MeasuredMix& best;

  /// The seconds that a region must gain to be worth its error.
  [[nodiscard]] double priceOfRegion() const {
    return record.isForced ? -kForce * record.trials.front().measurement.time()
                           : kLeastGain * best.measurement.time();
  }

  /// The change from the best trial's time that the option may bring, with luck.
  [[nodiscard]] double promise(std::size_t region, std::size_t option) const {
    const double luck = std::min(1.0, kLuckyRegions / static_cast<double>(record.regions.size()));
    const auto [change, noise] = times.effect(region, best.mix[region], option);
    return change - (luck * noise) + (option == kExact ? 0 : priceOfRegion());
  }

  /// The trials of several regions that broke the budget since the best one was made.
  [[nodiscard]] std::size_t misses() const {
    return llvm::count_if(
        llvm::drop_begin(record.trials, bestTrial(record, budget)), [&](const MeasuredMix& trial) {
          return approximatedCount(trial.mix) > 1 && trial.measurement.error > record.margin * budget;
        });
  }

  /// Most promising first. It grows them region by region, and keeps only those that no other beats.
  [[nodiscard]] std::vector<Partial> mixesWithin(double caution) const {
    std::vector<Partial> partials(1);
    for (const auto& [region, space] : llvm::enumerate(record.regions)) {
      keepFront(partials);
      std::vector<Partial> longer;
      const std::size_t optionCount = !times.knows(region) ? 1 : space.options.size();
      for (std::size_t option = 0; option < optionCount; ++option) {
        const double change = promise(region, option);
        const double error =
            caution > 0 ? (1 + caution) * errors.alone(region, option) : errors.hope(region, option);
        for (Partial partial : partials) {
          partial.mix.push_back(option);
          partial.change += change;
          partial.error = errors.combine(partial.error, error);
          if (partial.error <= record.margin * budget && !isNested(record.regions, partial.mix))
            longer.push_back(std::move(partial));
        }
      }
      std::ranges::stable_sort(longer, {},
                               [](const Partial& each) { return std::pair(each.change, each.error); });
      partials = std::move(longer);
    }
    return partials;
  }

  /// With a `caution` above 0, errors are taken to be larger than forecast by that share.
  [[nodiscard]] std::optional<Mix> improvement(double caution) const {
    const double price = priceOfRegion();
    double toBeat = -kLeastPromise * best.measurement.time();
    std::optional<Mix> winner;
    std::size_t judged = 0;
    for (const Partial& partial : mixesWithin(caution)) {
      if (isTried(record, partial.mix) || isDoomed(record, partial.mix, budget) ||
          isDiluted(record, partial.mix, budget))
        continue;
      const auto [change, noise] = times.effect(best.mix, partial.mix);
      const double added = static_cast<double>(approximatedCount(partial.mix)) -
                           static_cast<double>(approximatedCount(best.mix));
      if (const double hoped = change - noise + (price * added); hoped < toBeat) {
        toBeat = hoped;
        winner = partial.mix;
      }
      if (++judged == kMaxJudgedMixes) break;
    }
    return winner;
  }
};

} // namespace

std::vector<Mix> promisingMixes(const Record& record, const TimeForecast& times, const ErrorForecast& errors,
                                double budget) {
  const Prospect prospect{record, times, errors, budget, record.trials[bestTrial(record, budget)]};
  const std::size_t misses = prospect.misses();
  std::vector<double> cautions;
  if (misses < kMaxMisses) cautions.push_back(0);
  if (misses >= kPatience) cautions.push_back(kCautionPerMiss * static_cast<double>(misses));
  std::vector<Mix> mixes;
  for (const double caution : cautions)
    if (std::optional<Mix> mix = prospect.improvement(caution)) mixes.push_back(std::move(*mix));
  return mixes;
}

} // namespace approxcc::tuning
