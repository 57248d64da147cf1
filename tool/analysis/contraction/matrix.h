#pragma once

#include "analysis/call/reach.h"
#include "analysis/frontend/parse.h"

namespace approxcc {

/// The whole kernel that a `matmul` pragma stands before or in. Throws Refusal if it marks neither a kernel nor a loop in one.
Subject kernelAround(const Subject& marked, const Location& pragma);

/// Gives a matrix region its contraction, its operands as inputs and its output. Returns what its meaning depends on
/// beyond the kernel's code. Throws Refusal and ClauseError.
std::string addContraction(Region& region, const Parsed& parsed, const Subject& marked,
                           const Clauses& clauses, Reach& reach);

/// Refuses the matrix regions whose kernels have no launch that can be rewritten, or another such region.
void checkMatrixLaunches(TranslationUnit& unit);

} // namespace approxcc
