#pragma once

#include "nvcc/build.h"

// A compiler cache in front of approxcc takes the output of `approxcc -E` to stand for the object.
namespace approxcc::nvcc {

bool isRunByCache();

/// A file that keeps ccache from its direct mode, in which it would serve an object without asking approxcc.
Path cacheStopper();

/// To follow that output. It differs for each `mode`, toolkit and approxcc.
std::string cacheKey(const Build& build, const std::string& mode);

} // namespace approxcc::nvcc
