#pragma once

#include "pipeline/options.h"
#include "sampling/sampler.h"
#include "store/store.h"
#include "training/trainer.h"

#include <cstdint>
#include <optional>
#include <string>

namespace approxcc {

struct FitRequest {
  HostCompiler hostCompiler;
  /// A CSV or NPY file of the user's. Empty: the cached samples, or else the declared ranges.
  Path userSamples;
  std::uint32_t seed = 0;
  std::string scheduler;
  /// Calls that run exactly can do so in a second kernel, which makes doubt cheaper.
  bool canDefer = false;
  /// Set in a compile, which must not date what it writes after its own start.
  std::optional<FileTime> latestDate;
};

/// Fits the region and stores the result, whatever its outcome. The caller holds `StoreEntry::lockForFitting`.
/// Throws Error, with the store's models as they were, when there is no result.
/// Returns warnings about its samples, and about an error that would mislead.
std::vector<Diagnostic> fitAndStore(const Region& region, const Options& options, const FitRequest& request);

/// The samples of one region, which the tuner fits to several budgets.
class TuningSamples {
public:
  /// Samples the ranges if there are no other samples. Throws Error. Keeps a reference to `region`.
  TuningSamples(const Region& region, const StoreEntry& entry, const HostCompiler& hostCompiler,
                bool canDefer);

  /// Considers networks that cost more than the exact code too, and stores nothing. Several threads may call it. Throws Error.
  [[nodiscard]] Fit fit(double budget, std::optional<double> maxCost, unsigned timeLimitSeconds) const;

private:
  const Region& region;
  std::optional<Sampler> sampler;
  TemporaryDirectory directory;
  TrainingJob job;
};

} // namespace approxcc
