#pragma once

#include "analysis/call/reach.h"
#include "analysis/contraction/kernel_code.h"
#include "analysis/contraction/statement.h"

namespace approxcc::contraction {

Names indexNames(const Statement& statement);

/// Puts the values of the kernel's locals in their places, all but the target's if that is a variable, and adds what else
/// the statement names to `reach`. Throws ClauseError for a name that means nothing there, and Refusal.
void resolveNames(const KernelCode& kernel, Statement& statement, Reach& reach);

/// Whether the host can compute it from the launch.
bool isKnownAtLaunch(const KernelCode& kernel, const Code& expression);

/// The arguments that a checked launch must repeat. `used` is all that the tiled kernel names. Throws Refusal if the
/// kernel uses memory that the tiled one would not.
std::vector<std::string> shapeValuesOf(const KernelCode& kernel, const Names& used);

} // namespace approxcc::contraction
