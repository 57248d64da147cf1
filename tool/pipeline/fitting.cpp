#include "pipeline/fitting.h"

#include "pipeline/sample_cache.h"
#include "pipeline/status.h"
#include "samples/user_file.h"
#include "support/error.h"
#include "training/trainer.h"

#include <llvm/Support/raw_ostream.h>

namespace approxcc {
namespace {

class Fitter {
public:
  Fitter(const Region& region, const StoreEntry& entry, const Options& options, const FitRequest& request)
      : region(region), request(request), cache(region, entry), force(options.force) {}

  [[nodiscard]] Fit fit() const {
    if (!request.userSamples.empty()) return fitUserSamples();
    // A profile's box has corners that the program never visits, so the trainer gets no oracle to explore them.
    if (const auto file = cache.measuredFile()) return trainOn(*file, readSamples(*file), {});
    return fitRanges();
  }

private:
  /// The samples enter the cache only once they are known to be of use.
  [[nodiscard]] Fit fitUserSamples() const {
    const Samples samples = readUserSamples(request.userSamples, region);
    const TemporaryDirectory directory;
    const Path file = directory.path() / "samples.npy";
    writeSamples(file, samples);
    Fit result = trainOn(file, samples, {});
    writeSamples(cache.userFile(), samples);
    return result;
  }

  [[nodiscard]] Fit fitRanges() const {
    const Sampler sampler = cache.sampler(request.hostCompiler);
    return trainOn(cache.rangesFile(request.seed), rangeSamples(sampler), sampler.oracle());
  }

  [[nodiscard]] Samples rangeSamples(const Sampler& sampler) const {
    try {
      return readSamples(cache.rangesFile(request.seed));
    } catch (const Error&) {
      // Missing or damaged: these samples can be made again.
      return cache.sampleRanges(sampler, request.seed);
    }
  }

  [[nodiscard]] Fit trainOn(const Path& file, const Samples& samples, std::vector<std::string> oracle) const {
    llvm::errs() << text("approxcc: fitting '{0}' to {1} samples\n", displayName(region),
                         samples.table.rowCount());
    return train(region, {.samples = file,
                          .boundaryRows = samples.boundaryRows,
                          .oracle = std::move(oracle),
                          .seed = request.seed,
                          .force = force,
                          .scheduler = request.scheduler});
  }

  const Region& region;
  const FitRequest& request;
  SampleCache cache;
  bool force;
};

} // namespace

void fitAndStore(const Region& region, const Options& options, const FitRequest& request) {
  const StoreEntry entry(region, options.store);
  entry.checkWritable();
  const auto obstacle = whyNotSampled(region);
  if (obstacle && request.userSamples.empty() && !SampleCache(region, entry).measuredFile())
    fail("it has no samples, and {0}", *obstacle);
  checkTrainer();
  const Fit fit = Fitter(region, entry, options, request).fit();
  entry.save({.signature = region.signature, .forced = options.force, .fit = fit}, request.latestDate);
}

} // namespace approxcc
