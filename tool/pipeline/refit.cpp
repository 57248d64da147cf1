#include "pipeline/refit.h"

#include "model/evaluate.h"
#include "pipeline/measured_samples.h"
#include "pipeline/status.h"
#include "rewrite/control_code.h"
#include "samples/user_file.h"
#include "statistics/recorded_calls.h"
#include "support/error.h"
#include "training/trainer.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/raw_ostream.h>

namespace approxcc {
namespace {

/// How often the trainer's budget is lowered for the sake of one kind of calls.
constexpr int kMostTightenings = 2;

class Refitter {
public:
  Refitter(const Region& region, const StoreEntry& entry, const Options& options, const RefitRequest& request)
      : region(region), request(request), cache(region, entry), recorded(region, request.statistics),
        widened(recorded.widened()), job{.samples = directory.path() / "samples.npy",
                                         .seed = request.fit.seed,
                                         .force = options.force,
                                         .scheduler = request.fit.scheduler,
                                         .canDefer = request.fit.canDefer} {
    earlier = earlierSamples();
    samples = recorded.addedTo(earlier);
    if (samples.table.rowCount() == 0)
      fail("it has no samples, and {0}", whyNotSampled(widened).value_or("no ranges"));
    job.boundaryRows = samples.boundaryRows;
    writeSamples(job.samples, samples);
  }

  /// The trainer meets the budget on all samples together. Today's calls and the earlier ones must each meet it.
  [[nodiscard]] Fit fit(const std::optional<Candidate>& shape) const {
    llvm::errs() << text("approxcc: fitting '{0}' to {1} samples{2}\n", displayName(region),
                         samples.table.rowCount(),
                         shape ? ", as a " + describeNetwork(*shape) + " network" : "");
    TrainingJob shaped = job;
    shaped.shape = shape;
    Region wanted = widened;
    for (int round = 0; round <= kMostTightenings; ++round) {
      Fit result = train(wanted, shaped);
      if (!result.choice || recorded.isEmpty()) return result;
      const Candidate& model = result.candidates[*result.choice];
      const double load = std::max(loadOf(model, recorded.inProportion(earlier)), loadOf(model, earlier));
      if (load <= 1) return result;
      if (!std::isfinite(load)) break;
      wanted.budget = std::min(wanted.budget, largestError(model) / kAverageMargin) / (1.05 * load);
    }
    return {.outcome = Outcome::OverBudget,
            .reason = "no model meets the budget on both the recorded calls and the earlier ones"};
  }

  /// Later fits start from these samples, unless ranges can make them again.
  void finish(const Candidate& model) const {
    if (!sampler) writeSamples(cache.userFile(), samples);
    for (const auto& [input, domain] : llvm::zip_equal(region.inputs, model.domain))
      if (input.range && (domain.low < input.range->low || domain.high > input.range->high))
        llvm::errs() << text(
            "approxcc: note: the model takes {0}; widen its range() too, or a later fit will not\n",
            describeDomain(domain));
  }

  std::vector<Diagnostic> warnings;

private:
  Samples earlierSamples() {
    const FitRequest& fit = request.fit;
    if (const auto measured = fit.userSamples.empty()
                                  ? measuredSamples(region, cache, fit.hostCompiler)
                                  : checkedAgainstCode(region, cache, fit.hostCompiler,
                                                       readUserSamples(fit.userSamples, region))) {
      if (measured->warning) warnings.push_back(*measured->warning);
      return measured->samples;
    }
    if (!canSampleRanges(widened)) return {.table = Table(sampleColumns(region))};
    sampler.emplace(widened, request.fit.hostCompiler, directory.path());
    job.oracle = sampler->oracle();
    return sampler->sample(job.seed);
  }

  [[nodiscard]] double largestError(const Candidate& model) const {
    double largest = 0;
    for (const auto& [index, output] : llvm::enumerate(region.outputs))
      largest = std::max(largest, heldOutError(model, index, output.metric));
    return largest > 0 ? largest : region.budget;
  }

  /// The largest share of its allowance that an output's error takes. The trainer has seen to a maximum's own margin.
  [[nodiscard]] double loadOf(const Candidate& model, const Samples& calls) const {
    const std::vector<ErrorSums> sums = auditOnCpu(region, model, calls);
    double load = 0;
    for (const auto& [output, errors] : llvm::zip_equal(region.outputs, sums))
      load =
          std::max(load, errors.error(std::string(nameOf(output.metric))) / (kAverageMargin * region.budget));
    return load;
  }

  const Region& region;
  const RefitRequest& request;
  SampleCache cache;
  RecordedCalls recorded;
  Region widened;
  TemporaryDirectory directory;
  TrainingJob job;
  std::optional<Sampler> sampler;
  Samples earlier;
  Samples samples;
};

Fit fitInShape(const Refitter& refitter, const Candidate& shape) {
  try {
    return refitter.fit(shape);
  } catch (const Error& error) {
    return {.outcome = Outcome::OverBudget, .reason = error.what()};
  }
}

} // namespace

std::vector<Diagnostic> refitAndStore(const Region& region, const Options& options,
                                      const RefitRequest& request) {
  const StoreEntry entry(region, options.store);
  entry.checkWritable();
  const Status stored = statusOf(region, region.location.file, {.force = true, .store = options.store});
  if (request.mustKeepShape && !stored.model) fail("it has no model whose shape could be kept");
  checkTrainer();

  const Refitter refitter(region, entry, options, request);
  Fit fit = stored.model ? fitInShape(refitter, *stored.model) : Fit();
  if (!fit.choice && request.mustKeepShape)
    fail("with its shape kept, {0}; the stored model stays", fit.reason);
  if (!fit.choice) fit = refitter.fit(std::nullopt);
  if (!fit.choice) fail("{0}; the store stays as it was", fit.reason);

  const Candidate& model = fit.candidates[*fit.choice];
  const bool isLoadable = !stored.model || haveSameShape(region, *stored.model, model);
  if (!isLoadable && request.mustKeepShape) fail("its new model has another shape; the stored model stays");
  entry.save({.signature = region.signature, .forced = options.force, .fit = fit});
  refitter.finish(model);
  if (!isLoadable)
    llvm::errs() << "approxcc: note: the new model has another shape, so programs need a rebuild to use it\n";
  if (stored.tuned) llvm::errs() << "approxcc: note: this fit replaces the tuned choice; tune again\n";
  return refitter.warnings;
}

} // namespace approxcc
