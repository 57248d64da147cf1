#pragma once

#include "analysis/interface.h"
#include "analysis/parse.h"
#include "analysis/reach.h"

namespace approxcc {

/// Sets `region.hostSource`, or `region.whyNotOnHost`. It extends `reach` by what the source needs to compile.
void addHostSource(Region& region, const Parsed& parsed, const Subject& subject, const Executor& executor,
                   const Interface& interface, Reach& reach);

} // namespace approxcc
