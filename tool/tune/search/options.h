#pragma once

#include "store/tuning/space.h"
#include "technique/technique.h"

#include <optional>

namespace approxcc::tuning {

/// The region with only its exact option.
RegionSpace exactSpace(const Region& region, std::string key, std::string name);

/// Which of a region's calls a model may answer. See ir/exact_calls.h.
struct Coverage {
  bool withoutDifferences = true;
  bool withDifferences = false;
};

/// Appends the ways to run a fit's approximations, but for models that cost over `maxCost` picoseconds, or that a known one beats.
void addOptions(RegionSpace& space, const Region& region, const Fitted& fit, bool canDefer,
                std::optional<double> maxCost, Coverage coverage = {});

} // namespace approxcc::tuning
