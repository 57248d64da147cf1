#include "pipeline/fitting.h"

#include "pipeline/increments.h"
#include "pipeline/matrix.h"
#include "pipeline/measured_samples.h"
#include "pipeline/status.h"
#include "samples/user_file.h"
#include "support/error.h"
#include "training/trainer.h"

#include <llvm/Support/raw_ostream.h>

namespace approxcc {
namespace {

Samples rangeSamples(const SampleCache& cache, const Sampler& sampler, std::uint32_t seed) {
  try {
    return readSamples(cache.rangesFile(seed));
  } catch (const Error&) {
    // Missing or damaged: these samples can be made again.
    return cache.sampleRanges(sampler, seed);
  }
}

struct CheckedFit {
  Fit fit;
  std::vector<Diagnostic> warnings;
};

class Fitter {
public:
  Fitter(const Region& region, const StoreEntry& entry, const Options& options, const FitRequest& request)
      : region(region), request(request), cache(region, entry), force(options.force) {}

  [[nodiscard]] CheckedFit fit() const {
    if (!request.userSamples.empty()) return fitUserSamples();
    const auto measured = measuredSamples(region, cache, request.hostCompiler);
    return measured ? fitMeasured(*measured) : fitRanges();
  }

private:
  /// The samples enter the cache only once they are known to be of use.
  [[nodiscard]] CheckedFit fitUserSamples() const {
    const Samples given = readUserSamples(request.userSamples, region);
    CheckedFit result = fitMeasured(checkedAgainstCode(region, cache, request.hostCompiler, given));
    writeSamples(cache.userFile(), given);
    return result;
  }

  /// Their box has corners that the program never visits, so the trainer gets no oracle to explore them.
  [[nodiscard]] CheckedFit fitMeasured(const MeasuredSamples& measured) const {
    const TemporaryDirectory directory;
    const Path file = directory.path() / "samples.npy";
    writeSamples(file, measured.samples);
    CheckedFit result = trainOn(file, measured.samples, {});
    if (measured.warning) result.warnings.push_back(*measured.warning);
    return result;
  }

  [[nodiscard]] CheckedFit fitRanges() const {
    const Sampler sampler = cache.sampler(request.hostCompiler);
    return trainOn(cache.rangesFile(request.seed), rangeSamples(cache, sampler, request.seed),
                   sampler.oracle());
  }

  [[nodiscard]] CheckedFit trainOn(const Path& file, const Samples& samples,
                                   std::vector<std::string> oracle) const {
    llvm::errs() << text("approxcc: fitting '{0}' to {1} samples\n", displayName(region),
                         samples.table.rowCount());
    const bool areRecorded = oracle.empty();
    CheckedFit result{train(region, {.samples = file,
                                     .boundaryRows = samples.boundaryRows,
                                     .areRecorded = areRecorded,
                                     .oracle = std::move(oracle),
                                     .seed = request.seed,
                                     .force = force,
                                     .scheduler = request.scheduler,
                                     .canDefer = request.canDefer})};
    if (const auto choice = result.fit.choice)
      if (const auto warning = checkIncrements(region, samples.table, result.fit.candidates[*choice]))
        result.warnings.push_back(*warning);
    return result;
  }

  const Region& region;
  const FitRequest& request;
  SampleCache cache;
  bool force;
};

} // namespace

std::vector<Diagnostic> fitAndStore(const Region& region, const Options& options, const FitRequest& request) {
  const StoreEntry entry(region, options.store);
  entry.checkWritable();
  CheckedFit checked;
  std::optional<MatrixFit> matrix;
  if (region.kind == RegionKind::Matrix) {
    if (!request.userSamples.empty())
      fail("a matrix region is fitted to a profile on the GPU, not to samples");
    matrix = fitMatrix(region, entry);
  } else {
    const auto obstacle = whyNotSampled(region);
    if (obstacle && request.userSamples.empty() && !SampleCache(region, entry).measuredFile())
      fail("it has no samples, and {0}", *obstacle);
    checkTrainer();
    checked = Fitter(region, entry, options, request).fit();
  }

  // Only the user's own fit takes the place of what was measured.
  std::optional<TunedChoice> tuned = entry.variant().value_or(Variant()).tuned;
  if (tuned && !request.latestDate) {
    llvm::errs() << text(
        "approxcc: note: this fit replaces the tuned choice of '{0}'; 'approxcc tune --select' "
        "brings it back\n",
        displayName(region));
    tuned.reset();
  }
  entry.save({.signature = region.signature,
              .forced = options.force,
              .fit = checked.fit,
              .matrix = matrix,
              .tuned = tuned},
             request.latestDate);
  return checked.warnings;
}

TuningSamples::TuningSamples(const Region& region, const StoreEntry& entry, const HostCompiler& hostCompiler,
                             bool canDefer)
    : region(region), job{.force = true, .isForTuning = true, .canDefer = canDefer} {
  const SampleCache cache(region, entry);
  if (const auto measured = measuredSamples(region, cache, hostCompiler)) {
    job.samples = directory.path() / "samples.npy";
    job.boundaryRows = measured->samples.boundaryRows;
    writeSamples(job.samples, measured->samples);
    return;
  }
  if (const auto obstacle = whyNotSampled(region)) fail("it has no samples, and {0}", *obstacle);
  sampler.emplace(cache.sampler(hostCompiler));
  job.samples = cache.rangesFile(job.seed);
  job.boundaryRows = rangeSamples(cache, *sampler, job.seed).boundaryRows;
  job.areRecorded = false;
  job.oracle = sampler->oracle();
}

Fit TuningSamples::fit(double budget, std::optional<double> maxCost, unsigned timeLimitSeconds) const {
  Region wanted = region;
  wanted.budget = budget;
  TrainingJob limited = job;
  limited.maxCost = maxCost;
  limited.timeLimitSeconds = timeLimitSeconds;
  return train(wanted, limited);
}

} // namespace approxcc
