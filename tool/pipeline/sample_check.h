#pragma once

#include "pipeline/sample_cache.h"

namespace approxcc {

/// Runs the region on some of the user's own samples, and warns if the file holds the results of other code.
/// Says nothing where the region cannot run on the CPU.
std::optional<Diagnostic> checkUserSamples(const Region& region, const SampleCache& cache,
                                           const HostCompiler& compiler);

} // namespace approxcc
