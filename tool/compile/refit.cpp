#include "compile/refit.h"

#include "compile/contradiction.h"
#include "compile/standing.h"
#include "rewrite/loadable_model.h"
#include "samples/gpu/recorded_calls.h"
#include "samples/user_file.h"
#include "support/error.h"
#include "technique/catalogue.h"
#include "technique/model_technique.h"
#include "technique/recheck.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <cmath>

namespace approxcc {
namespace {

/// How often the fit's budget is lowered for the sake of one kind of calls.
constexpr int kMostTightenings = 2;

class Refitter {
public:
  Refitter(const ModelTechnique& technique, const SampleCache& cache, const Options& options,
           const RefitRequest& request)
      : technique(technique), region(cache.region), cache(cache), request(request.fit.request(options)),
        recorded(region, request.statistics), widened(recorded.widened()) {
    set = earlierSamples(request.fit.sampling);
    earlier = std::exchange(set.samples, recorded.addedTo(set.samples));
    if (set.samples.table.rowCount() == 0)
      fail("it has no samples, and {0}", whyNotSampled(widened).value_or("no ranges"));
    set.file = directory.path() / "samples.npy";
    writeSamples(set.file, set.samples);
  }

  /// A fit meets the budget on all samples together. Today's calls and the earlier ones must each meet it.
  [[nodiscard]] FitResult fit(const Model* shape) const {
    llvm::errs() << text("approxcc: fitting '{0}' to {1} samples{2}\n", displayName(region),
                         set.samples.table.rowCount(),
                         shape ? text(", as a {0} {1}", shape->label(), technique.names.name) : "");
    FitRequest shaped = request;
    shaped.shape = shape;
    Region wanted = widened;
    for (int round = 0; round <= kMostTightenings; ++round) {
      FitResult result = technique.fitSamples(wanted, set, shaped);
      if (!result.choice || recorded.isEmpty()) return result;
      const Model& model = *result.candidates[*result.choice];
      const double load = std::max(loadOf(model, recorded.inProportion(earlier)), loadOf(model, earlier));
      if (load <= 1) return result;
      if (!std::isfinite(load)) break;
      const double error = model.largestError(region);
      wanted.budget =
          std::min(wanted.budget, (error > 0 ? error : region.budget) / kAverageMargin) / (1.05 * load);
    }
    return {.outcome = Outcome::OverBudget,
            .reason = "no model meets the budget on both the recorded calls and the earlier ones"};
  }

  /// Later fits start from these samples, unless ranges can make them again. Returns the warnings about them.
  [[nodiscard]] std::vector<Diagnostic> finish(const Model& model) const {
    if (!sampler) writeSamples(cache.userFile(), set.samples);
    for (const auto& [input, domain] : llvm::zip_equal(region.inputs, model.domain))
      if (input.range && (domain.low < input.range->low || domain.high > input.range->high))
        llvm::errs() << text(
            "approxcc: note: the model takes {0}; widen its range() too, or a later fit will not\n",
            describeDomain(domain));
    return set.warning ? std::vector{*set.warning} : std::vector<Diagnostic>();
  }

private:
  SampleSet earlierSamples(const SamplingOptions& from) {
    if (!from.userSamples.empty())
      return checkedAgainstCode(cache, readUserSamples(from.userSamples, region));
    if (std::optional<SampleSet> measured = measuredSamples(cache)) return *measured;
    if (!canSampleRanges(widened)) return {{.table = Table(sampleColumns(region))}};
    sampler.emplace(widened, region.origin.hostCompiler, directory.path());
    return {.samples = sampler->sample(from.seed), .oracle = sampler->oracle()};
  }

  /// The largest share of its allowance that an output's error takes. The fit has seen to a maximum's own margin.
  [[nodiscard]] double loadOf(const Model& model, const Samples& calls) const {
    std::vector<double> errors;
    for (const Compared& output :
         compare(region, model, calls.table, calls.boundaryRows, calls.table.rowCount()))
      errors.push_back(output.error());
    return std::ranges::max(errors) / (kAverageMargin * region.budget);
  }

  const ModelTechnique& technique;
  const Region& region;
  SampleCache cache;
  FitRequest request;
  RecordedCalls recorded;
  Region widened;
  TemporaryDirectory directory;
  std::optional<Sampler> sampler;
  SampleSet set;
  Samples earlier;
};

FitResult fitInShape(const Refitter& refitter, const Model& shape) {
  try {
    return refitter.fit(&shape);
  } catch (const Error& error) {
    return {.outcome = Outcome::OverBudget, .reason = error.what()};
  }
}

} // namespace

std::vector<Diagnostic> refitAndStore(const Region& region, const Options& options,
                                      const RefitRequest& request) {
  const Standing stored = standingOf(region, region.location.file,
                                     {.force = true, .store = options.store, .technique = options.technique});
  const Model* old = stored.setting.model();
  const auto* technique = dynamic_cast<const ModelTechnique*>(
      old ? &old->technique() : techniquesFor(region, options.technique).front());
  if (technique == nullptr) return fitAndStore(region, options, request.fit);
  const StoreEntry entry(region, options.store);
  entry.checkWritable();
  if (request.mustKeepShape && !old) fail("it has no model whose shape could be kept");
  technique->checkInstalled();

  const Refitter refitter(*technique, entry.samplesOf(region), options, request);
  FitResult fit = old ? fitInShape(refitter, *old) : FitResult();
  if (!fit.choice && request.mustKeepShape)
    fail("with its shape kept, {0}; the stored model stays", fit.reason);
  if (!fit.choice) fit = refitter.fit(nullptr);
  if (!fit.choice) fail("{0}; the store stays as it was", fit.reason);

  const Model& model = *fit.candidates[*fit.choice];
  const bool isLoadable = !old || haveSameShape(region, *old, model);
  if (!isLoadable && request.mustKeepShape) fail("its new model has another shape; the stored model stays");
  entry.save({.signature = region.signature,
              .forced = options.force,
              .profile = profileDigest(entry.samplesOf(region)),
              .fits = {technique->asFit(fit)}});
  std::vector<Diagnostic> warnings = refitter.finish(model);
  if (!isLoadable)
    llvm::errs() << "approxcc: note: the new model has another shape, so programs need a rebuild to use it\n";
  if (stored.tuned) llvm::errs() << "approxcc: note: this fit replaces the tuned choice; tune again\n";
  return warnings;
}

} // namespace approxcc
