#pragma once

#include "samples/sample_cache.h"

namespace approxcc {

/// Calls of a region, for a fit.
struct SampleSet {
  Samples samples;
  /// Set if the user's samples are not what the code computes, or could not be checked.
  std::optional<Diagnostic> warning;
  /// The same samples, for another process.
  Path file;
  /// A command that computes more calls, if the region runs on the CPU as it did for these samples.
  std::vector<std::string> oracle;
  /// They hold the user's data, which no reason may quote.
  bool areRecorded = true;
};

/// Where the region runs on the CPU, the user's inputs with the outputs that the code gives for them. So a model
/// follows the code, however old or mistaken the file is.
SampleSet checkedAgainstCode(const SampleCache& cache, Samples given);

/// Those of `SampleCache::measuredFile`.
std::optional<SampleSet> measuredSamples(const SampleCache& cache);

} // namespace approxcc
