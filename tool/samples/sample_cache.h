#pragma once

#include "samples/cpu/sampler.h"

#include <cstdint>
#include <optional>
#include <string>

namespace approxcc {

/// One region's samples and sampler in the store's cache. The keys leave out the budget, the metric and the floor.
class SampleCache {
public:
  /// Keeps a reference to `region`, and changes nothing.
  SampleCache(const Region& region, Path cache);

  const Region& region;

  [[nodiscard]] Path profileFile() const { return file(valuesKey, ".profile.npy"); }
  [[nodiscard]] Path userFile() const { return file(valuesKey, ".user.npy"); }
  [[nodiscard]] Path rangesFile(std::uint32_t seed) const;

  /// Samples of the declared ranges that a GPU has computed.
  [[nodiscard]] Path gpuRangesFile() const { return file(rangesKey, ".gpu.npy"); }
  /// The newer of the profile and the user's own samples, or else `gpuRangesFile`, if there is any.
  [[nodiscard]] std::optional<Path> measuredFile() const;

  /// Throws Error if it is missing or damaged.
  [[nodiscard]] Samples readProfile() const;

  /// Adds a run's calls to the profile, and returns all of it.
  [[nodiscard]] Samples addToProfile(const Samples& recorded) const;

  /// Builds the sampler.
  [[nodiscard]] Sampler sampler() const;

  /// Samples the declared ranges into `rangesFile`. A crash or a hang is thrown, and kept for `samplingFailure`.
  Samples sampleRanges(const Sampler& sampler, std::uint32_t seed) const;

  /// What went wrong the last time that these ranges were sampled.
  [[nodiscard]] std::optional<std::string> samplingFailure() const;

  /// For measurements of any kind.
  [[nodiscard]] Path file(const std::string& key, const std::string& suffix) const {
    return cache / "samples" / (key + suffix);
  }

private:
  [[nodiscard]] Path failureFile() const { return file(rangesKey, ".failure.txt"); }

  Path cache;
  std::string valuesKey;
  std::string rangesKey;
};

/// Why the region's declared ranges cannot be sampled on the CPU. Nothing if they can.
std::optional<std::string> whyNotSampled(const Region& region);

} // namespace approxcc
