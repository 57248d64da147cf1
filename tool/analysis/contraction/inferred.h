#pragma once

#include "analysis/contraction/outline.h"

namespace approxcc::contraction {

/// Reads the contraction off a kernel with one output a thread. `marked` is its loop, or null. Throws Refusal.
Outline infer(const KernelCode& kernel, const clang::Stmt* marked);

} // namespace approxcc::contraction
