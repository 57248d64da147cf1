#include "technique/model_technique.h"

#include "ir/exact_calls.h"
#include "ir/wording.h"
#include "samples/gpu/profile.h"
#include "support/error.h"

#include <array>
#include <cmath>

namespace approxcc {
namespace {

/// In the order of Outcome.
constexpr std::array<std::string_view, 3> kOutcomeNames = {"approximated", "exact", "over-budget"};
/// Estimates of exact code are not finer than this factor.
constexpr double kWorthAnotherFit = 2;

std::optional<Status> heldByCallers(const Region& region) {
  const std::optional<std::string> reason = whyCallersKeepExact(region, /*coversDifferences=*/false);
  if (!reason) return std::nullopt;
  return Status{.state = State::Exact, .reason = *reason, .remedy = remedyForExactCalls(region)};
}

std::optional<std::string> whyNotFaster(const Region& region, const Model& model) {
  const double cost = model.expectedCost(region);
  if (cost < (model.followsBranches() ? region.exactCost : sureCost(region))) return std::nullopt;
  const std::string own =
      text("its {0} {1}{2} on the {3}", model.technique().names.name, describeCost(region, cost),
           region.evidence.wholeWarps < 0.9 ? " in warps that are not full" : "", gpuFor(region).name);
  if (cost >= region.exactCost)
    return text("no gain is expected: the exact code takes an estimated {0} a call, and {1}",
                describeCost(region, region.exactCost), own);
  return text("a gain is in doubt: the exact code takes an estimated {0} to {1} a call, by the branches that "
              "calls take, and {2}",
              describeCost(region, sureCost(region)), describeCost(region, region.exactCost), own);
}

class ModelFit final : public Fitted {
public:
  ModelFit(const Technique& maker, FitResult result) : maker(maker), result(std::move(result)) {}

  const Technique& technique() const override { return maker; }
  std::string whyNoChoice() const override { return result.reason; }

  SharedApproximation choice(const Region& /*region*/) const override {
    return result.choice ? result.candidates[*result.choice] : nullptr;
  }

  std::vector<SharedApproximation> approximations(const Region& /*region*/) const override {
    return {result.candidates.begin(), result.candidates.end()};
  }

  void check(const Region& region) const override {
    if (result.choice) result.candidates[*result.choice]->check(region);
  }

  void write(json::OStream& stream) const override {
    writeText(stream, "outcome", kOutcomeNames[static_cast<std::size_t>(result.outcome)]);
    writeText(stream, "reason", result.reason);
    stream.attribute("choice", result.choice);
    if (result.hadRival) stream.attribute("had_rival", true);
    if (result.unbeatenCost) stream.attribute("unbeaten_cost", *result.unbeatenCost);
    stream.attributeArray("candidates", [&] {
      for (const SharedModel& model : result.candidates) model->write(stream);
    });
  }

  std::optional<Status> status(const Region& region, const Asker& asker) const override {
    if (std::optional<Status> held = heldByCallers(region)) return held;
    // An unforced fit never tried the models that cost more than the exact code.
    if (!result.choice && asker.isForced && !asker.wasForced) return std::nullopt;
    if (!result.choice && result.hadRival && asker.insists) return std::nullopt;
    if (result.unbeatenCost && region.exactCost > kWorthAnotherFit * *result.unbeatenCost)
      return Status{.state = State::Exact,
                    .reason = text("its fit found no gain, but for a target on which the exact code costs "
                                   "less than on the {0}",
                                   gpuFor(region).name),
                    .remedy = fitRemedy(asker.source),
                    .isFittable = true};
    if (result.outcome == Outcome::Exact) return noGain(result.reason);
    if (result.outcome == Outcome::OverBudget)
      return Status{.state = State::OverBudget,
                    .reason = result.reason,
                    .remedy =
                        "raise its error(), narrow its ranges, or annotate a smoother part of the code"};
    const SharedModel& model = result.candidates[*result.choice];
    if (model->largestError(region) > region.budget)
      return Status{.state = State::OverBudget,
                    .reason = text("its stored model's error, {0}, is over the budget of {1}",
                                   describeErrors(*model, region), describeBudget(region)),
                    .remedy = fitRemedy(asker.source)};
    if (const auto reason = whyNotFaster(region, *model); reason && !asker.isForced) return noGain(*reason);
    return statusOf({model});
  }

private:
  const Technique& maker;
  FitResult result;
};

} // namespace

FitResult ModelTechnique::readResult(const json::Value& object) const {
  FitResult result;
  std::vector<const json::Value*> candidates;
  readMembers(object, [&](Members& map) {
    return map("outcome", result.outcome, oneOf(kOutcomeNames)) && map.ifPresent("reason", result.reason) &&
           map("candidates", candidates) && map.ifPresent("had_rival", result.hadRival) &&
           map.ifPresent("unbeaten_cost", result.unbeatenCost) &&
           (result.outcome != Outcome::Approximated ||
            (map("choice", result.choice.emplace()) &&
             map.require(*result.choice < candidates.size(), "choice", "expected the index of a candidate")));
  });
  for (const json::Value* candidate : candidates) result.candidates.push_back(readModel(*candidate));
  return result;
}

SharedFit ModelTechnique::asFit(FitResult result) const {
  return std::make_shared<ModelFit>(*this, std::move(result));
}

bool ModelTechnique::needsProfile(const SampleCache& cache) const {
  return !cache.measuredFile() && (whyNotSampled(cache.region) || cache.samplingFailure());
}

std::vector<Diagnostic> ModelTechnique::keepProfile(const SampleCache& cache, const Recorded& recorded,
                                                    llvm::raw_ostream& results) const {
  if (!wasReached(cache.region, recorded)) return checkProfile(cache.region, recorded.calls);
  const Samples profile = cache.addToProfile(recorded.calls);
  results << text("{0}: {1} samples of {2} calls and their extremes, in {3}\n", displayName(cache.region),
                  profile.table.rowCount(), profile.calls, displayPath(cache.profileFile()).string());
  return checkProfile(cache.region, profile);
}

Status ModelTechnique::statusWithoutFit(const SampleCache& cache, const Asker& asker, bool isStale) const {
  if (std::optional<Status> held = heldByCallers(cache.region)) return *held;
  Status status{.state = isStale ? State::Stale : State::Unfitted,
                .reason = isStale ? "its stored models are for other code or clauses" : "it has no model",
                .remedy = fitRemedy(asker.source),
                .isFittable = !needsProfile(cache)};
  if (status.isFittable) return status;
  if (const auto obstacle = whyNotSampled(cache.region)) {
    status.reason += ", and " + *obstacle;
    const Region& region = cache.region;
    if (hasAllRanges(region) && !region.gpuSource.empty())
      status.remedy = text("sample it on a GPU with 'approxcc profile {0}', and then {1}", asker.source,
                           fitRemedy(asker.source));
    else
      status.remedy =
          (region.hostSource.empty() && region.gpuSource.empty() ? ""
                                                                 : "give each input a range() clause, or ") +
          fitRemedy(asker.source, /*profilesFirst=*/true);
  } else {
    status.reason = "cannot sample it: " + cache.samplingFailure().value_or("");
    status.remedy = text("narrow its ranges, or run 'approxcc profile {0} --run \"{{} ARGUMENTS\"'; "
                         "'approxcc fit {0}' tries again",
                         asker.source);
  }
  return status;
}

SharedFit ModelTechnique::fit(const Region& region, SampleSource& samples, const FitRequest& request) const {
  if (!request.isForTuning) {
    samples.checkAvailable();
    checkInstalled();
    if (const std::size_t count = samples.calls().samples.table.rowCount(); samples.isFirstUse())
      llvm::errs() << text("approxcc: fitting '{0}' to {1} samples\n", displayName(region), count);
  }
  FitResult result = fitSamples(region, samples.calls(), request);
  result.hadRival = request.hasRival;
  if (result.outcome == Outcome::Exact && !request.hasRival && !request.isForced &&
      std::isfinite(region.exactCost))
    result.unbeatenCost = region.exactCost;
  return asFit(std::move(result));
}

SharedApproximation ModelTechnique::resolve(const SharedApproximation& stored, const Region& region,
                                            const Fitted* /*fit*/) const {
  static_cast<const Model&>(*stored).check(region);
  return stored;
}

} // namespace approxcc
