#pragma once

#include "analysis/frontend/call_sites.h"
#include "analysis/frontend/subject.h"

namespace approxcc {

/// The most bytes that a thread moves through the GPU's memory, in all the code round a region, each time it runs that.
/// The code is one turn of the nearest loop, or else the kernel. Unset if they cannot be counted.
std::optional<unsigned> trafficAround(const Subject& subject, const CallSites& sites);

} // namespace approxcc
