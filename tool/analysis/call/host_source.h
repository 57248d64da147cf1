#pragma once

#include "analysis/call/interface.h"
#include "analysis/call/reach.h"
#include "analysis/frontend/parse.h"

namespace approxcc {

/// Sets `region.hostSource`, or `region.whyNotOnHost`. It extends `reach` by what the source needs to compile.
void addHostSource(Region& region, const Parsed& parsed, const Subject& subject, const Executor& executor,
                   const Interface& interface, Reach& reach);

} // namespace approxcc
