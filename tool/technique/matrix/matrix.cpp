#include "technique/matrix/matrix.h"

#include "cost/calls.h"
#include "ir/contraction.h"
#include "ir/wording.h"
#include "support/error.h"
#include "technique/matrix/reports.h"
#include "technique/matrix/tiled.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <cmath>

namespace approxcc {
namespace {

/// The oldest go first.
constexpr std::size_t kMostReports = 4096;

Path profileFile(const SampleCache& cache) { return cache.file(matrixKey(cache.region), ".matrix"); }

bool showsAnything(const MatrixFit& fit) { return !fit.workloads.empty() || !fit.contradiction.empty(); }

std::string describePrecisions(const Region& region, const MatrixFit& fit) {
  std::vector<std::string> errors;
  for (const auto& [precision, error] : llvm::zip_equal(kPrecisions, fit.errors)) {
    errors.push_back(text("{0} {1}", precision.name, describeError(metricOf(region), error.heldOut)));
    if (error.redone > 0)
      errors.back() += text(" ({0} redone exactly)", describeError(Metric::L2, error.redone));
  }
  for (const auto& [precision, error] : llvm::zip_equal(matrix::kPacked, fit.packedErrors))
    if (error)
      errors.push_back(
          text("{0} packed {1}", traitsOf(precision).name, describeError(metricOf(region), error->heldOut)));
  return text("{0}: {1}", nameOf(metricOf(region)), llvm::join(errors, ", "));
}

std::string describeWorkloads(const MatrixFit& fit) {
  constexpr std::size_t kMostListed = 6;
  std::vector<std::string> sizes;
  sizes.reserve(fit.workloads.size());
  for (const Workload& work : fit.workloads)
    sizes.push_back(text("{0}{1}x{2}x{3}", work.batches > 1 ? text("{0} of ", work.batches) : "", work.rows,
                         work.columns, work.terms));
  return listed(sizes, kMostListed);
}

/// The rounding errors of many terms of one sign average out. A launch with fewer terms than the profile's gets no such
/// help, and has up to the error of one product.
double errorOfFewTerms(matrix::Precision precision, Metric metric) {
  const double ofProduct = metric == Metric::Each ? kProductTailError : kProductError;
  return traitsOf(metric).hasUnit ? 0 : std::ldexp(ofProduct, -traitsOf(precision).bits);
}

/// A stated region's precision was chosen for the profiled shapes alone.
bool suitsNewShapes(const Region& region, const MatrixSetting& setting, const PrecisionError& error) {
  return region.contraction->isStated && region.contraction->canBeGuarded &&
         errorOfFewTerms(setting.precision, metricOf(region)) <=
             std::max({region.budget, error.choosing, error.heldOut});
}

MatrixFit fitTo(const Region& region, const MatrixReports& reports) {
  MatrixFit fit = summarise(region, reports).fit;
  if (fit.workloads.empty()) return fit;
  const MetricTraits& metric = traitsOf(metricOf(region));
  if (!region.contraction->isStated)
    for (const auto& [precision, error] : llvm::zip_equal(kPrecisions, fit.errors))
      error.choosing = std::max(error.choosing, errorOfFewTerms(precision.precision, metric.metric));
  fit.choice = chooseMatrixSetting(siteOf(region), fit, metric.margin * region.budget);
  return fit;
}

bool meetsBudget(const Region& region, const MatrixFit& fit) {
  return fit.choice && fit.errorOf(*fit.choice).heldOut <= region.budget;
}

constexpr const char* kLacksEach =
    "its profile did not measure the metric each, and its max_rel is over the budget";

/// Whether the profile is too old to tell if the region meets its budget.
bool lacksEach(const SampleCache& cache) {
  if (metricOf(cache.region) != Metric::Each) return false;
  MatrixReports reports;
  try {
    reports = readMatrixReports(profileFile(cache));
  } catch (const Error&) {
    return false; // The fit says what is wrong with the file.
  }
  if (measuresEach(cache.region, reports)) return false;
  const MatrixFit fit = fitTo(cache.region, reports);
  return !fit.workloads.empty() && !meetsBudget(cache.region, fit);
}

/// Costs are in microseconds, for all the profiled launches.
class MeasuredProduct final : public Fitted {
public:
  explicit MeasuredProduct(MatrixFit fit) : fit(std::move(fit)) {}

  const Technique& technique() const override { return matrixTechnique(); }
  void write(json::OStream& stream) const override { writeMatrixFit(stream, fit); }
  std::string whyNoChoice() const override { return fit.contradiction; }
  double exactCost(const Region& region) const override { return exactMicroseconds(gpuFor(region), fit); }
  SharedApproximation choice(const Region& region) const override {
    return fit.choice && measures(region) ? tiled(region, *fit.choice) : nullptr;
  }

  [[nodiscard]] SharedApproximation tiled(const Region& region, const MatrixSetting& setting,
                                          bool isForced = false) const {
    auto product = std::make_shared<TiledProduct>();
    product->setting = setting;
    product->error = fit.errorOf(setting);
    if (!measures(region)) product->error.choosing = product->error.heldOut = HUGE_VAL;
    product->tiles = tilesOf(siteOf(region), fit.workloads, setting);
    product->checked = fit.checked;
    product->checksNewShapes = suitsNewShapes(region, setting, product->error);
    product->cost = tiledMicroseconds(siteOf(region), fit, setting);
    if (setting.packs) product->leastMerit = leastMeritOf(siteOf(region), fit, setting).value_or(1);
    if (region.contraction->libraryCall)
      product->smallestCall = smallestToGain(siteOf(region), fit, setting);
    else if (!isForced && setting.hasTile() && !fit.workloads.empty())
      product->small = smallLaunchesOf(gpuFor(region), fit);
    product->exactShare = product->error.redone;
    return product;
  }

  std::vector<SharedApproximation> approximations(const Region& region) const override {
    std::vector<SharedApproximation> all;
    if (fit.contradiction.empty())
      for (const MatrixSetting& setting : settingsFor(siteOf(region), fit))
        all.push_back(tiled(region, setting));
    return all;
  }

  void check(const Region& region) const override {
    const Contraction& contraction = *region.contraction;
    const auto suits = [&](const CheckedLaunch& launch) {
      return launch.shape.size() == 6 + contraction.shapeValues.size();
    };
    if (fit.contradiction.empty() &&
        (fit.checked.empty() == contraction.isStated || !llvm::all_of(fit.checked, suits)))
      fail("its checked launches are not of this kernel");
    if (fit.choice && fit.choice->packs && contraction.fixedTerms.empty())
      fail("this kernel cannot be packed");
  }

  std::optional<Status> status(const Region& region, const Asker& asker) const override {
    if (!fit.contradiction.empty())
      return Status{.state = State::Refused,
                    .reason = fit.contradiction,
                    .remedy = "correct its matmul(), and profile again"};
    if (!measures(region)) return std::nullopt;
    if (!meetsBudget(region, fit))
      return Status{.state = State::OverBudget,
                    .reason = text("no precision keeps well within the budget of {0}; the errors are {1}",
                                   describeBudget(region), describePrecisions(region, fit)),
                    .remedy = "raise its error(), or give a relative metric a floor()"};
    const SharedApproximation chosen = tiled(region, fit.choice.value_or(MatrixSetting()), asker.isForced);
    if (chosen->cost < exactCost(region) || asker.isForced) return statusOf({chosen});
    return noGain(text(
        "no gain is expected: the profiled launches ({0}) take {1:f0} us, and tiled an estimated {2:f0} us",
        describeWorkloads(fit), exactCost(region), chosen->cost));
  }

  Facts facts(const Region& region) const override {
    if (!fit.contradiction.empty() || !measures(region)) return {};
    Facts facts = {{"errors", describePrecisions(region, fit)}};
    for (const auto& [precision, error] : llvm::zip_equal(kPrecisions, fit.errors))
      if (error.tail) facts.emplace_back(precision.name.str(), describeTail(*error.tail));
    facts.emplace_back("sizes", describeWorkloads(fit));
    if (!fit.checked.empty())
      facts.emplace_back("checked", countOf(fit.checked.size(), "launch shape") + describeNewShapes(region));
    return facts;
  }

private:
  [[nodiscard]] std::string describeNewShapes(const Region& region) const {
    if (!region.contraction->canBeGuarded)
      return "; any other runs exactly, since its matmul() reads memory through a function or '->'";
    if (fit.choice && !suitsNewShapes(region, *fit.choice, fit.errorOf(*fit.choice)))
      return "; any other runs exactly, since with fewer terms its precision would miss the budget";
    return "; any other is checked at its first launch";
  }

  /// A fit holds one metric's errors, and one from before `each` was the default holds those of `l2`.
  [[nodiscard]] bool measures(const Region& region) const {
    return metricOf(region) != Metric::Each || fit.errors.front().tail.has_value();
  }

  MatrixFit fit;
};

class MatrixTechnique final : public Technique {
public:
  MatrixTechnique() : Technique({.name = "matrix"}) {}

  RegionKind kind() const override { return RegionKind::Matrix; }
  /// That of a typical size: only a profile shows the real ones.
  Forecast forecast(const Region& /*region*/, std::size_t /*varyingInputs*/) const override {
    return {.timeLeft = 0.15, .chance = 0.95};
  }
  /// The tiles rely on the fragments' layout that Turing brought.
  std::optional<std::string> whyNotOnTarget(const Region& region) const override {
    return whyTooOld(region.origin, 750, "a matrix product");
  }
  bool needsProfile(const SampleCache& cache) const override {
    return !isPresent(profileFile(cache)) || lacksEach(cache);
  }
  SharedApproximation probe() const override { return std::make_shared<TiledProduct>(); }

  std::string whyUnprofiled() const override {
    return "no launch of it was measured; the run must launch it, outside stream capture, with operands that "
           "are not all zero and are not its output";
  }

  bool wasReached(const Region& region, const Recorded& recorded) const override {
    return !reportsOf(region, recorded.launchReports).empty();
  }

  std::vector<Diagnostic> keepProfile(const SampleCache& cache, const Recorded& recorded,
                                      llvm::raw_ostream& results) const override {
    const Region& region = cache.region;
    const auto warning = [&](const std::string& message) {
      return Diagnostic{.location = region.location,
                        .message = text("'{0}': {1}", displayName(region), message)};
    };
    const MatrixReports own = reportsOf(region, recorded.launchReports);
    if (!showsAnything(summarise(region, own).fit)) return {warning(whyUnprofiled())};
    MatrixReports all = readMatrixReports(profileFile(cache));
    llvm::append_range(all, own);
    all.erase(all.begin(), all.end() - std::min(all.size(), kMostReports));
    writeMatrixReports(profileFile(cache), all);

    const auto [fit, messages] = summarise(region, all);
    if (!fit.contradiction.empty()) return {warning(fit.contradiction)};
    results << text("{0}: {1} of {2}; {3}\n", displayName(region), countOf(all.size(), "measured launch"),
                    describeWorkloads(fit), describePrecisions(region, fit));
    const auto warnings = llvm::map_range(messages, warning);
    return {warnings.begin(), warnings.end()};
  }

  Status statusWithoutFit(const SampleCache& cache, const Asker& asker, bool isStale) const override {
    if (lacksEach(cache))
      return {.state = State::Stale,
              .reason = kLacksEach,
              .remedy = "add metric(l2) to keep its measurements, or " + fitRemedy(asker.source, true)};
    const bool isProfiled = !needsProfile(cache);
    return {.state = isStale ? State::Stale : State::Unfitted,
            .reason = isStale      ? "its stored measurements are for other code or clauses"
                      : isProfiled ? "it is not fitted"
                                   : "its error has not been measured",
            .remedy = fitRemedy(asker.source, !isProfiled),
            .isFittable = isProfiled};
  }

  SharedFit fit(const Region& region, SampleSource& samples, const FitRequest& /*request*/) const override {
    if (!samples.options.userSamples.empty())
      fail("a matrix region is fitted to a profile on the GPU, not to samples");
    if (lacksEach(samples.cache)) fail("{0}; add metric(l2), or profile again", kLacksEach);
    const MatrixFit fit = fitTo(region, readMatrixReports(profileFile(samples.cache)));
    if (!showsAnything(fit)) fail("a matrix region is fitted to a profile on the GPU, and it has none");
    return std::make_shared<MeasuredProduct>(fit);
  }

  SharedFit readFit(const json::Value& object) const override {
    return std::make_shared<MeasuredProduct>(readObject<MatrixFit>(object));
  }

  SharedApproximation readApproximation(const json::Value& value) const override {
    auto product = std::make_shared<TiledProduct>();
    product->setting = matrixSettingNamed(value.getAsString().value_or(""));
    return product;
  }

  SharedApproximation resolve(const SharedApproximation& stored, const Region& region,
                              const Fitted* fit) const override {
    if (fit == nullptr || !fit->whyNoChoice().empty()) fail("its tuned choice has no measurements");
    return static_cast<const MeasuredProduct*>(fit)->tiled(
        region, *static_cast<const TiledProduct&>(*stored).setting);
  }
};

} // namespace

const Technique& matrixTechnique() {
  static const MatrixTechnique technique;
  return technique;
}

const Technique& TiledProduct::technique() const { return matrixTechnique(); }

} // namespace approxcc
