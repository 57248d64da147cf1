#pragma once

#include "program/selection.h"

namespace approxcc {

/// This machine has no GPU to run a sampler on.
class NoGpu : public Error {
public:
  using Error::Error;
};

/// Builds the region's own source, with a kernel that runs the region alone, in `directory`. Throws NoGpu or Error.
Sampler gpuSampler(const FoundRegion& found, const Path& directory);

} // namespace approxcc
