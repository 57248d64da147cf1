#pragma once

#include "ir/translation_unit.h"
#include "rewrite/call_site.h"
#include "technique/setting.h"

#include <optional>
#include <vector>

namespace approxcc {

/// The two passes of a kernel that has no obstacle, and their launcher. Nothing if the settings defer none of its calls.
std::optional<KernelEdits> deferredKernel(const TranslationUnit& unit, const Kernel& kernel,
                                          const std::vector<Setting>& settings, const Sites& sites);

} // namespace approxcc
