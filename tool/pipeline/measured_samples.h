#pragma once

#include "pipeline/sample_cache.h"

// Samples from a profile or from the user, ready to be fitted.
namespace approxcc {

struct MeasuredSamples {
  Samples samples;
  /// Set if the user's samples are not what the code computes, or could not be checked.
  std::optional<Diagnostic> warning;
};

/// Where the region runs on the CPU, the user's inputs with the outputs that the code gives for them. So a model
/// follows the code, however old or mistaken the file is.
MeasuredSamples checkedAgainstCode(const Region& region, const SampleCache& cache,
                                   const HostCompiler& compiler, Samples given);

/// Those of `SampleCache::measuredFile`.
std::optional<MeasuredSamples> measuredSamples(const Region& region, const SampleCache& cache,
                                               const HostCompiler& compiler);

} // namespace approxcc
