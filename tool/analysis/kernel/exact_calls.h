#pragma once

#include "analysis/frontend/parse.h"

namespace approxcc {

/// Sets `exactCalls` in the regions that have any, and keeps the kernels that make those calls from being deferred.
/// `subjects` has one for each of `unit.regions`.
void addExactCalls(TranslationUnit& unit, const Parsed& parsed, const std::vector<Subject>& subjects);

} // namespace approxcc
