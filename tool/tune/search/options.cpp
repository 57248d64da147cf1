#include "tune/search/options.h"

#include "ir/wording.h"
#include "support/error.h"
#include "support/hash.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace approxcc::tuning {
namespace {

/// For a model that is nearly accurate enough.
constexpr std::array kFixedShares = {0.25, 0.5, 0.75};
/// A model that is off by so many times the result is not worth a trial.
constexpr double kHopelessError = 10;
/// Shares within this factor compete with each other.
constexpr double kLikeShares = 1.4;
/// The share of calls that are not differenced, in a region that has both kinds, until trials tell.
constexpr double kUndifferenced = 0.5;

class ModelOptions {
public:
  /// `reach` is the estimated share of the calls that the models answer.
  ModelOptions(RegionSpace& space, const Region& region, bool canDefer, bool coversDifferences, double reach)
      : space(space), region(region), canDefer(canDefer), coversDifferences(coversDifferences), reach(reach) {
  }

  void add(std::vector<const Model*> models, std::optional<double> maxCost) {
    const double hopeless = traitsOf(metricOf(region)).hasUnit ? HUGE_VAL : kHopelessError;
    std::erase_if(models, [&](const Model* model) {
      return !(error(*model) < hopeless) || cost(*model) > maxCost.value_or(HUGE_VAL);
    });
    std::ranges::stable_sort(models, {},
                             [&](const Model* model) { return std::pair(cost(*model), error(*model)); });
    const Model* plain = nullptr;
    for (const Model* model : models)
      if (!model->hasDoubt() && (plain == nullptr || error(*model) < error(*plain))) plain = model;

    for (const Model* model : models) {
      if (isBeaten(*model)) continue;
      addSchedules({.label = describe(*model) + (model->hasDoubt() && model->exactShare > 0
                                                     ? text(", {0:P1} exact by doubt", model->exactShare)
                                                     : ""),
                    .error = error(*model),
                    .exactShare = model->exactShare,
                    .setting = {model->clone()}});
      // A model that was fitted with doubt neglects its worst calls, so it would make too easy a baseline.
      if (plain != nullptr && model->hasDoubt() && model->exactShare > 0)
        addFixedShare(*plain, model->exactShare, *model);
      if (model != plain || !model->gainsByMixing()) continue;
      for (const double share : kFixedShares) addFixedShare(*plain, share, *plain);
    }
  }

private:
  [[nodiscard]] double error(const Model& model) const { return model.largestError(region); }
  [[nodiscard]] double cost(const Model& model) const { return model.costIn(region).own(); }

  [[nodiscard]] std::string arithmeticOf(const Model& model) const {
    return shortHash(printJson([&](json::OStream& stream) { model.write(stream); }) +
                     (coversDifferences ? "d" : ""));
  }

  /// Its own error tells two fits of one shape apart.
  [[nodiscard]] std::string describe(const Model& model) const {
    return text("{0} at {1}", model.label(), describeError(metricOf(region), error(model)));
  }

  [[nodiscard]] bool isBeaten(const Model& model) const {
    return llvm::any_of(space.options, [&](const Option& option) {
      const Model* rival = option.setting.model();
      return rival && option.setting.coversDifferences == coversDifferences && rival->exactWarps == 0 &&
             option.error <= error(model) && cost(*rival) <= cost(model) &&
             std::max(rival->exactShare, model.exactShare) <=
                 kLikeShares * std::min(rival->exactShare, model.exactShare);
    });
  }

  void addFixedShare(const Model& plain, double share, const Model& baselineOf) {
    const std::shared_ptr<Model> model = plain.clone();
    model->exactWarps = share;
    addSchedules({.label = text("{0}, {1:P1} of warps exact", describe(plain), share),
                  .error = error(plain) * std::sqrt(1 - share),
                  .exactShare = share,
                  .baselineOf = arithmeticOf(baselineOf),
                  .setting = {model}});
  }

  void addSchedules(Option option) {
    option.arithmetic = arithmeticOf(*option.setting.model());
    if (std::ranges::count(space.options, option.arithmetic, &Option::arithmetic) != 0) return;
    option.setting.coversDifferences = coversDifferences;
    if (coversDifferences) option.label += ", differences too";
    addPlaces(option);
    for (const auto& [how, model] : option.setting.model()->otherSchedules()) {
      Option other = option;
      other.setting.approximation = model;
      other.schedule = how;
      addPlaces(other);
    }
  }

  /// For the exact calls.
  void addPlaces(const Option& option) {
    for (const bool isDeferred : {false, true}) {
      Option& added = space.options.emplace_back(option);
      added.cost = std::lerp(space.options[kExact].cost,
                             option.setting.model()->costIn(region).scheduled(isDeferred), reach);
      if (canDefer) {
        added.setting.isDeferred = isDeferred;
        added.schedule +=
            text("{0}{1}", option.schedule.empty() ? "" : ", ", isDeferred ? "deferred" : "in place");
      }
      if (!added.schedule.empty()) added.label += ", " + added.schedule;
      if (!canDefer) return;
    }
  }

  RegionSpace& space;
  const Region& region;
  bool canDefer;
  bool coversDifferences;
  double reach;
};

} // namespace

RegionSpace exactSpace(const Region& region, std::string key, std::string name) {
  return {.key = std::move(key),
          .name = std::move(name),
          .budget = region.budget,
          .options = {{.label = "exact", .arithmetic = "exact", .cost = region.exactCost, .exactShare = 1}}};
}

void addOptions(RegionSpace& space, const Region& region, const Fitted& fit, bool canDefer,
                std::optional<double> maxCost, Coverage coverage) {
  space.options[kExact].cost = fit.exactCost(region);
  std::vector<const Model*> models;
  for (const SharedApproximation& approximation : fit.approximations(region)) {
    const Setting setting{approximation};
    if (const KernelApproximation* kernel = setting.kernel()) {
      space.options.push_back({.label = kernel->label(),
                               .arithmetic = kernel->arithmetic(),
                               .schedule = kernel->schedule(),
                               .cost = kernel->cost,
                               .error = kernel->largestError(region),
                               .exactShare = kernel->exactShare,
                               .setting = setting});
    } else {
      models.emplace_back(setting.model())->check(region);
    }
  }
  if (coverage.withoutDifferences)
    ModelOptions(space, region, canDefer, /*coversDifferences=*/false,
                 coverage.withDifferences ? kUndifferenced : 1)
        .add(models, maxCost);
  if (coverage.withDifferences)
    ModelOptions(space, region, canDefer, /*coversDifferences=*/true, 1).add(models, maxCost);
}

} // namespace approxcc::tuning
