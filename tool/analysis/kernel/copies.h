#pragma once

#include "analysis/kernel/item_trace.h"

namespace approxcc {

/// Fills `deferral.entry` and `deferral.copies` with the kernel and with each function on its way to a thread index, or
/// to a region of `deferral.calls`. `traces` has one for each instantiation. Throws Refusal.
void addCopies(Deferral& deferral, const MarkedSource& source, const Kernel& kernel,
               const clang::FunctionDecl* instantiation, const std::vector<ItemTrace>& traces);

} // namespace approxcc
