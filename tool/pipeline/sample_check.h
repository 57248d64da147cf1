#pragma once

#include "model/candidate.h"
#include "pipeline/sample_cache.h"

namespace approxcc {

/// Runs the region on some of the user's own samples, and warns if the file holds the results of other code.
/// Says nothing where the region cannot run on the CPU.
std::optional<Diagnostic> checkUserSamples(const Region& region, const SampleCache& cache,
                                           const HostCompiler& compiler);

/// Warns if an output is mostly one of the inputs, as a running sum is, and the model's error is large beside
/// what the region changes in it.
std::optional<Diagnostic> checkIncrements(const Region& region, const Table& samples, const Candidate& model);

} // namespace approxcc
