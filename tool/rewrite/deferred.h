#pragma once

#include "ir/translation_unit.h"
#include "model/candidate.h"

#include <vector>

/// Whether a region's exact calls can be left to a second kernel, and what that costs. Each region is the unit's own.
namespace approxcc {

/// Whether some launch qualifies.
bool canDefer(const TranslationUnit& unit, const Region& region);

/// A remark for each kernel and launch that reaches the region and does not qualify.
std::vector<Diagnostic> whyNotDeferred(const TranslationUnit& unit, const Region& region);

/// Whether the cost estimate favours deferring in some kernel when 1% of calls fall back, besides those that the model doubts.
bool favoursDeferring(const TranslationUnit& unit, const Region& region, const Candidate& model);

/// Picoseconds that deferring saves one item of a kernel that qualifies, by that estimate. It may be negative.
double estimatedSaving(const TranslationUnit& unit, const Kernel& kernel, std::size_t region,
                       const Candidate& model);

/// How many calls of regions that can be deferred an item of such a kernel makes, in the instantiation with most.
double callsOfItem(const TranslationUnit& unit, const Kernel& kernel);

} // namespace approxcc
