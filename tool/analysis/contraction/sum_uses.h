#pragma once

#include "analysis/contraction/reduction.h"

namespace approxcc::contraction {

/// The sum is approximate, so it may decide on no address, and on no load or store. `output` is what the kernel's
/// stores write. Throws Refusal.
void checkUsesOfSum(const KernelCode& kernel, const Reduction& reduction, const Code& output);

} // namespace approxcc::contraction
