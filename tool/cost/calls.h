#pragma once

#include "cost/gpu.h"
#include "ir/region.h"

#include <optional>
#include <string>
#include <string_view>

namespace approxcc {

inline const Gpu& gpuFor(const Region& region) { return gpuFor(region.origin); }

/// Sets the region's evidence, and its cost with it.
void setEvidence(Region& region, const CallEvidence& evidence);
/// The least that a call of the exact code may cost.
double sureCost(const Region& region);
/// How many times the mean call's work a warp does.
double divergence(const Region& region);
/// `9.8 ps`, on the region's target.
std::string describeCost(const Region& region, double cost);

/// What a call's loads and stores take.
double costOfMoving(const Region& region);

/// Why nothing that takes `cheapest` picoseconds a call can make the region faster. `what` names that thing.
std::optional<std::string> whyNoGain(const Region& region, double cheapest, std::string_view what);

/// The share of the region's time, with that of its loads and stores, that a model of that cost would leave.
double timeLeftAt(const Region& region, double cost);

/// A model in the place of a region's calls. Costs are in picoseconds a call.
struct CallCost {
  const Region& region;
  /// With the calls that the model declines made in place, where one lane holds up its warp.
  double cost;
  /// The share of those calls, and the share of warps that never ask the model.
  double exactShare;
  double exactWarps;

  /// The model's own part.
  [[nodiscard]] double own() const;

  /// With the exact calls made in place, or in a second kernel.
  [[nodiscard]] double scheduled(bool isDeferred) const;

  /// What deferring saves a call, in an item that makes so many, if 1% more of them fall back. It may be negative.
  [[nodiscard]] double savedByDeferring(double callsOfItem) const;
};

/// The size from which a launch is deferred, if an item saves so many picoseconds.
double fewestDeferredItems(const Gpu& gpu, double saving);

} // namespace approxcc
