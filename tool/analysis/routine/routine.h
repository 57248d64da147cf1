#pragma once

#include "analysis/call/interface.h"

namespace approxcc {

/// Sets `routine`, or else `whyNoRoutine`, of a region that has its inputs and outputs.
void addRoutine(Region& region, const Subject& subject, const Executor& executor, const Interface& interface);

} // namespace approxcc
