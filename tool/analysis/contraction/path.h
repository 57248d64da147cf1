#pragma once

#include "analysis/contraction/outline.h"
#include "analysis/contraction/reduction.h"

namespace approxcc::contraction {

/// Fills in the outline's flow and terms, from the kernel's start to its accumulation. Returns the loops, the outermost
/// first. Throws Refusal.
std::vector<CountedLoop> followPath(const KernelCode& kernel, const Reduction& reduction, Outline& outline);

} // namespace approxcc::contraction
