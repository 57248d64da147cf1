#include "cost/calls.h"

#include "ir/scalar.h"
#include "support/error.h"

#include <algorithm>
#include <cmath>

namespace approxcc {
namespace {

constexpr double kWarpSize = 32;

/// The chance that at least one of `calls` falls back.
double anyOf(double calls, double share) { return 1 - std::pow(1 - share, calls); }

double stalled(const Region& region, double share) { return anyOf(kWarpSize, share) * region.exactCost; }

} // namespace

std::optional<std::string> whyNoGain(const Region& region, double cheapest, std::string_view what) {
  unsigned bytes = 0;
  for (const Input& input : region.inputs) bytes += input.isCached ? 0 : traitsOf(input.type).bytes;
  for (const Value& output : region.outputs) bytes += traitsOf(output.type).bytes;
  const double memoryFloor = bytes / gpuFor(region).bytesPerPicosecond;
  if (region.exactCost > std::max(cheapest, memoryFloor)) return std::nullopt;
  return text("no gain is expected: the exact code takes an estimated {0:f1} ps a call, and {1}",
              region.exactCost,
              memoryFloor > cheapest ? text("moving its {0} bytes takes {1:f0} ps", bytes, memoryFloor)
                                     : text("the cheapest {0} takes about {1:f0} ps", what, cheapest));
}

double CallCost::own() const {
  return std::max(gpuFor(region).calls.leastModel, cost - stalled(region, exactShare));
}

double CallCost::scheduled(bool isDeferred) const {
  const Gpu& gpu = gpuFor(region);
  const double unasked = exactWarps * region.exactCost;
  if (isDeferred) return own() + gpu.deferring.perCall + (exactShare * region.exactCost) + unasked;
  return (own() * (region.exactCost >= gpu.calls.heavyExact ? gpu.calls.crowding : 1)) +
         stalled(region, exactShare) + unasked;
}

double CallCost::savedByDeferring(double callsOfItem) const {
  constexpr double kAssumedFallbacks = 0.01;
  const Gpu& gpu = gpuFor(region);
  const double share = std::min(1.0, kAssumedFallbacks + exactShare), calls = std::max(1.0, callsOfItem);
  const double replayed = anyOf(calls, share) * region.exactCost / gpu.deferring.efficiency;
  const double inPartialWarps = anyOf(kWarpSize * (calls - 1) / 2, share) *
                                (gpu.calls.partialWarpFactor - 1) *
                                std::max(0.0, cost - stalled(region, exactShare));
  return stalled(region, share) - (replayed + inPartialWarps);
}

double fewestDeferredItems(const Gpu& gpu, double saving) {
  const Gpu::Deferring& costs = gpu.deferring;
  return std::clamp(saving > 0 ? costs.secondLaunch / saving : costs.enoughItems, costs.fewestItems,
                    costs.enoughItems);
}

} // namespace approxcc
