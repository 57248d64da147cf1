#pragma once

#include "samples/cpu/sampler.h"

namespace approxcc {

/// The region and its harness as a program in `cache`, which is built unless it is there. Throws Error.
Path buildHostProgram(const Region& region, const HostCompiler& compiler, const Path& cache);

} // namespace approxcc
