#pragma once

#include "samples/measured_samples.h"
#include "support/error.h"

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>

namespace approxcc {

struct SamplingOptions {
  /// A CSV or NPY file of the user's. Empty: the cached samples, or else the declared ranges.
  Path userSamples;
  std::uint32_t seed = 0;
};

/// A region's samples, which are made when a technique first asks, and then serve all fits.
class SampleSource {
public:
  SampleSource(SampleCache cache, SamplingOptions options)
      : cache(std::move(cache)), options(std::move(options)) {}

  /// Throws Error if there are none, and none can be made.
  void checkAvailable() const;

  /// Several threads may call it. Throws Error.
  const SampleSet& calls();

  [[nodiscard]] bool areMade() const { return made.has_value(); }
  /// True once.
  bool isFirstUse() { return !wasUsed.test_and_set(); }
  /// That of the samples, if they were made.
  [[nodiscard]] std::optional<Diagnostic> warning() const { return made ? made->warning : std::nullopt; }

  /// The user's samples enter the cache only once they are known to be of use.
  void keepUserSamples() const;

  const SampleCache cache;
  const SamplingOptions options;

private:
  [[nodiscard]] SampleSet ofRanges();

  std::mutex making;
  std::atomic_flag wasUsed;
  std::optional<SampleSet> made;
  std::optional<Samples> given;
  std::optional<Sampler> sampler;
  TemporaryDirectory directory;
};

} // namespace approxcc
