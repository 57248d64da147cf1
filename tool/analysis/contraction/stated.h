#pragma once

#include "analysis/call/reach.h"
#include "analysis/contraction/outline.h"

namespace approxcc::contraction {

/// Takes the contraction from the arguments of `matmul(...)`, and the epilogue from them or from the kernel.
/// `marked` is the kernel's loop, or null. Throws ClauseError and Refusal.
Outline readStated(const KernelCode& kernel, const clang::Stmt* marked,
                   const std::vector<ClauseTokens>& arguments, Reach& reach);

} // namespace approxcc::contraction
