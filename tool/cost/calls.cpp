#include "cost/calls.h"

#include "ir/scalar.h"
#include "support/error.h"

#include <algorithm>
#include <cmath>

namespace approxcc {
namespace {

constexpr double kWarpSize = 32;
/// Computing and moving data overlap only in part.
constexpr double kHiddenByMemory = 0.75;

/// The chance that at least one of `calls` falls back.
double anyOf(double calls, double share) { return 1 - std::pow(1 - share, calls); }

double ratio(const Region& region, Work work, Work other) {
  return other.slots > 0 ? gpuFor(region).costOf(work) / gpuFor(region).costOf(other) : 1;
}

unsigned bytesMoved(const Region& region) {
  unsigned bytes = 0;
  for (const Input& input : region.inputs) bytes += input.isCached ? 0 : traitsOf(input.type).bytes;
  for (const Value& output : region.outputs) bytes += traitsOf(output.type).bytes;
  return std::min(bytes, region.traffic.value_or(bytes));
}

double stalled(const Region& region, double share) { return anyOf(kWarpSize, share) * region.exactCost; }

} // namespace

void setEvidence(Region& region, const CallEvidence& evidence) {
  region.evidence = evidence;
  region.exactCost = gpuFor(region).costOf(evidence.scattered);
}

double sureCost(const Region& region) {
  return region.exactCost * std::min(ratio(region, region.evidence.sure, region.evidence.scattered), 1.0);
}

double divergence(const Region& region) {
  return ratio(region, region.evidence.scattered, region.evidence.mean);
}

std::string describeCost(const Region& region, double cost) {
  return text("{0:f1} ps", gpuFor(region).onTarget(cost));
}

double costOfMoving(const Region& region) { return gpuFor(region).costOfMoving(bytesMoved(region)); }

std::optional<std::string> whyNoGain(const Region& region, double cheapest, std::string_view what) {
  const Gpu& gpu = gpuFor(region);
  const double memoryFloor = costOfMoving(region);
  if (region.exactCost > std::max(cheapest, kHiddenByMemory * memoryFloor)) return std::nullopt;
  return text(
      "no gain is expected: the exact code takes an estimated {0} a call, and {1} on the {2}",
      describeCost(region, region.exactCost),
      memoryFloor > cheapest
          ? text("moving its {0} bytes takes {1:f0} ps", bytesMoved(region), gpu.onTarget(memoryFloor))
          : text("the cheapest {0} takes about {1:f0} ps", what, gpu.onTarget(cheapest)),
      gpu.name);
}

double timeLeftAt(const Region& region, double cost) {
  const double moving = costOfMoving(region);
  const auto withMemory = [&](double computing) {
    return std::max(computing, moving) + ((1 - kHiddenByMemory) * std::min(computing, moving));
  };
  return withMemory(std::max(cost, Gpu::kCalls.leastModel)) / withMemory(region.exactCost);
}

double CallCost::own() const { return std::max(Gpu::kCalls.leastModel, cost - stalled(region, exactShare)); }

double CallCost::scheduled(bool isDeferred) const {
  const double unasked = exactWarps * region.exactCost;
  if (isDeferred) return own() + Gpu::kDeferring.perCall + (exactShare * region.exactCost) + unasked;
  return (own() * (region.exactCost >= Gpu::kCalls.heavyExact ? Gpu::kCalls.crowding : 1)) +
         stalled(region, exactShare) + unasked;
}

double CallCost::savedByDeferring(double callsOfItem) const {
  constexpr double kAssumedFallbacks = 0.01;
  const double share = std::min(1.0, kAssumedFallbacks + exactShare), calls = std::max(1.0, callsOfItem);
  const double replayed = anyOf(calls, share) * region.exactCost / Gpu::kDeferring.efficiency;
  const double inPartialWarps = anyOf(kWarpSize * (calls - 1) / 2, share) *
                                (Gpu::kCalls.partialWarpFactor - 1) *
                                std::max(0.0, cost - stalled(region, exactShare));
  return stalled(region, share) - (replayed + inPartialWarps);
}

double fewestDeferredItems(const Gpu& gpu, double saving) {
  const Gpu::Deferring& costs = Gpu::kDeferring;
  return std::clamp(saving > 0 ? costs.secondLaunch / gpu.onTarget(saving) : costs.enoughItems,
                    costs.fewestItems, costs.enoughItems);
}

} // namespace approxcc
