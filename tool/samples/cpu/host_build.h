#pragma once

#include "samples/cpu/sampler.h"

namespace approxcc {

/// Among a compiler's messages.
llvm::StringRef firstError(llvm::StringRef messages);

/// The region and its harness as a program in `cache`, which is built unless it is there. Throws Error.
Path buildHostProgram(const Region& region, const HostCompiler& compiler, const Path& cache);

} // namespace approxcc
