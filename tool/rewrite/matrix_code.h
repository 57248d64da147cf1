#pragma once

#include "ir/edits.h"
#include "ir/translation_unit.h"
#include "rewrite/plan.h"

#include <optional>
#include <vector>

namespace approxcc {

/// Tiles the kernel's launches, or in a profile measures them. Nothing if it is no matrix region, or stays exact.
std::optional<KernelEdits> matrixKernel(const TranslationUnit& unit, const Kernel& kernel,
                                        const std::vector<Plan>& plans);

} // namespace approxcc
