#pragma once

#include "tuning/space.h"

#include <optional>
#include <span>

namespace approxcc::tuning {

/// The region with only its exact option.
RegionSpace exactSpace(const Region& region, std::string key, std::string name);

/// Appends the ways to run those of one fit's candidates that no known one beats. `maxCost` is in picoseconds.
void addNetworkOptions(RegionSpace& space, const Region& region, std::span<const Candidate> candidates,
                       bool canDefer, std::optional<double> maxCost);

} // namespace approxcc::tuning
