#include "pipeline/gain.h"

#include "support/error.h"

#include <algorithm>
#include <array>

namespace approxcc {
namespace {

/// Picoseconds a call on an H100 for the cheapest useful network, with the loads and stores of a small call.
constexpr double kCheapestNetwork = 10;
/// An H100's 3 TB/s.
constexpr double kBytesPerPicosecond = 3;

/// In the order of ScalarType.
constexpr std::array<unsigned, 6> kTypeBytes = {1, 4, 2, 2, 4, 8};

unsigned bytesMoved(const Region& region) {
  unsigned bytes = 0;
  for (const Input& input : region.inputs)
    if (!input.isCached) bytes += kTypeBytes[static_cast<std::size_t>(input.type)];
  for (const Value& output : region.outputs) bytes += kTypeBytes[static_cast<std::size_t>(output.type)];
  return bytes;
}

} // namespace

std::optional<std::string> whyNoGain(const Region& region) {
  // What a matrix region gains depends on the sizes that it is launched with.
  if (region.kind == RegionKind::Matrix) return std::nullopt;
  const unsigned bytes = bytesMoved(region);
  const double memoryFloor = bytes / kBytesPerPicosecond;
  if (region.exactCost > std::max(kCheapestNetwork, memoryFloor)) return std::nullopt;
  const std::string floor = memoryFloor > kCheapestNetwork
                                ? text("moving its {0} bytes takes {1:f0} ps", bytes, memoryFloor)
                                : text("the cheapest network takes about {0:f0} ps", kCheapestNetwork);
  return text("no gain is expected: the exact code takes an estimated {0:f1} ps a call, and {1}",
              region.exactCost, floor);
}

std::optional<std::string> whyNoGain(const Region& region, const Candidate& candidate) {
  if (candidate.cost < region.exactCost) return std::nullopt;
  return text(
      "no gain is expected: the exact code takes an estimated {0:f1} ps a call, and its network {1:f1} ps",
      region.exactCost, candidate.cost);
}

} // namespace approxcc
