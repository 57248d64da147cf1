#include "tuning/network_options.h"

#include "model/candidate_json.h"
#include "support/error.h"
#include "support/hash.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/JSON.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace approxcc::tuning {
namespace {

constexpr int kWarp = 32;
/// Picoseconds a call. These only order the trials, which then measure.
constexpr double kLeastNetworkCost = 2;
constexpr double kDeferringCost = 0.5;
/// Beside exact code that is at least this dear, a network runs slower by that factor for want of registers.
constexpr double kHeavyExactCost = 100;
constexpr double kCrowding = 1.3;
/// For a network that is nearly accurate enough.
constexpr std::array kFixedShares = {0.25, 0.5, 0.75};
/// Shares within this factor compete with each other.
constexpr double kLikeShares = 1.4;

double stalledShare(double exactShare) { return 1 - std::pow(1 - exactShare, kWarp); }

double ownError(const Candidate& model, const Region& region) {
  double error = 0;
  for (const auto& [index, output] : llvm::enumerate(region.outputs))
    error = std::max(error, heldOutError(model, index, output.metric));
  return error;
}

/// A candidate's own figure includes its exact calls, made in place.
double networkCost(const Candidate& model, const Region& region) {
  return std::max(kLeastNetworkCost, model.cost - (stalledShare(model.exactShare) * region.exactCost));
}

double costOf(const Candidate& model, const Region& region, bool isDeferred) {
  const double network = networkCost(model, region);
  const double exactWarps = model.exactWarps * region.exactCost;
  if (isDeferred) return network + kDeferringCost + (model.exactShare * region.exactCost) + exactWarps;
  return (network * (region.exactCost >= kHeavyExactCost ? kCrowding : 1)) +
         (stalledShare(model.exactShare) * region.exactCost) + exactWarps;
}

std::string arithmeticOf(const Candidate& model) {
  std::string json;
  llvm::raw_string_ostream out(json);
  llvm::json::OStream stream(out);
  writeCandidate(stream, model);
  return shortHash(json);
}

class OptionMaker {
public:
  OptionMaker(RegionSpace& space, const Region& region, bool canDefer)
      : space(space), region(region), canDefer(canDefer) {}

  [[nodiscard]] bool isBeaten(const Candidate& model) const {
    return llvm::any_of(space.options, [&](const Option& option) {
      const std::optional<Candidate>& rival = option.setting.model;
      return rival && rival->exactWarps == 0 && option.error <= ownError(model, region) &&
             networkCost(*rival, region) <= networkCost(model, region) &&
             std::max(rival->exactShare, model.exactShare) <=
                 kLikeShares * std::min(rival->exactShare, model.exactShare);
    });
  }

  void add(const Candidate& model) {
    addSchedules({.label = model.exactShare > 0
                               ? text("{0}, {1:P1} exact by doubt", describe(model), model.exactShare)
                               : describe(model),
                  .error = ownError(model, region),
                  .exactShare = model.exactShare,
                  .setting = {.model = model}});
  }

  void addFixedShare(const Candidate& plain, double share, const Candidate& baselineOf) {
    Candidate model = plain;
    model.exactWarps = share;
    addSchedules({.label = text("{0}, {1:P1} of warps exact", describe(plain), share),
                  .error = ownError(plain, region) * std::sqrt(1 - share),
                  .exactShare = share,
                  .baselineOf = arithmeticOf(baselineOf),
                  .setting = {.model = model}});
  }

private:
  /// Its own error tells two fits of one shape apart.
  [[nodiscard]] std::string describe(const Candidate& model) const {
    return text("{0} at {1}", describeNetwork(model),
                describeError(region.outputs.front().metric, ownError(model, region)));
  }

  void addSchedules(Option option) {
    option.arithmetic = arithmeticOf(*option.setting.model);
    if (llvm::any_of(space.options,
                     [&](const Option& known) { return known.arithmetic == option.arithmetic; }))
      return;
    for (const bool isDeferred : {false, true}) {
      Option& added = space.options.emplace_back(option);
      added.cost = costOf(*option.setting.model, region, isDeferred);
      if (!canDefer) return;
      added.setting.isDeferred = isDeferred;
      added.schedule = isDeferred ? "deferred" : "in place";
      added.label += ", " + added.schedule;
    }
  }

  RegionSpace& space;
  const Region& region;
  bool canDefer;
};

} // namespace

RegionSpace exactSpace(const Region& region, std::string key, std::string name) {
  return {.key = std::move(key),
          .name = std::move(name),
          .budget = region.budget,
          .options = {{.label = "exact", .arithmetic = "exact", .cost = region.exactCost, .exactShare = 1}}};
}

void addNetworkOptions(RegionSpace& space, const Region& region, std::span<const Candidate> candidates,
                       bool canDefer, std::optional<double> maxCost) {
  std::vector<const Candidate*> usable;
  for (const Candidate& model : candidates)
    if (std::isfinite(ownError(model, region)) && (!maxCost || networkCost(model, region) <= *maxCost))
      usable.push_back(&model);
  std::ranges::stable_sort(usable, {}, [&](const Candidate* model) {
    return std::pair(networkCost(*model, region), ownError(*model, region));
  });
  const Candidate* plain = nullptr;
  for (const Candidate* model : usable)
    if (!model->doubt && (plain == nullptr || ownError(*model, region) < ownError(*plain, region)))
      plain = model;

  OptionMaker maker(space, region, canDefer);
  for (const Candidate* model : usable) {
    if (maker.isBeaten(*model)) continue;
    maker.add(*model);
    // A network that was fitted with doubt neglects its worst calls, so it would make too easy a baseline.
    if (plain != nullptr && model->exactShare > 0) maker.addFixedShare(*plain, model->exactShare, *model);
    if (model != plain) continue;
    for (const double share : kFixedShares) maker.addFixedShare(*plain, share, *plain);
  }
}

} // namespace approxcc::tuning
