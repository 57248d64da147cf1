#pragma once

#include "ir/translation_unit.h"
#include "technique/setting.h"

#include <vector>

/// Whether a region's exact calls can be left to a second kernel, and what that costs. Each region is the unit's own.
namespace approxcc {

/// Whether some launch qualifies.
bool canDefer(const TranslationUnit& unit, const Region& region);

/// A remark for each kernel and launch that reaches the region and does not qualify.
std::vector<Diagnostic> whyNotDeferred(const TranslationUnit& unit, const Region& region);

/// Whether the cost estimate favours deferring in some kernel.
bool favoursDeferring(const TranslationUnit& unit, const Region& region, const Model& model);

/// Whether the launches that qualify do: as it was tuned, or else by that estimate.
bool isDeferred(const TranslationUnit& unit, const Region& region, const Setting& setting);

/// Picoseconds that deferring saves one item of a kernel that qualifies, by that estimate. It may be negative.
double estimatedSaving(const TranslationUnit& unit, const Kernel& kernel, std::size_t region,
                       const Model& model);

/// How many calls of regions that can be deferred an item of such a kernel makes, in the instantiation with most.
double callsOfItem(const TranslationUnit& unit, const Kernel& kernel);

} // namespace approxcc
