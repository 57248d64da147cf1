#pragma once

#include "analysis/frontend/parse.h"

#include <vector>

namespace approxcc {

/// Fills `unit.kernels`. `subjects` has one for each of `unit.regions`, which is empty where a pragma marks nothing.
void addKernels(TranslationUnit& unit, const Parsed& parsed, const std::vector<Subject>& subjects);

} // namespace approxcc
