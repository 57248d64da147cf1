#include "cost/gpu.h"

#include "support/error.h"

#include <algorithm>

namespace approxcc {
namespace {

/// By rising architecture.
constexpr auto kGpus = std::to_array<Gpu>({
    // H100, fitted to the studies of networks, deferred launches and matrix products.
    {.architecture = 900,
     .multiprocessors = 132,
     .lanes = 128,
     .gigahertz = 1.755,
     .bytesPerPicosecond = 3,
     .calls = {.cheapestNetwork = 10,
               .cheapestTable = 4,
               .leastModel = 2,
               .leastWorthTuning = 3,
               .threadBase = 6,
               .perWeight = 0.24,
               .perSplitWeight = 0.34,
               .heavyExact = 100,
               .crowding = 1.3,
               .partialWarpFactor = 5},
     .deferring = {.perCall = 0.5,
                   .secondLaunch = 6e6,
                   .efficiency = 0.8,
                   .fewestItems = 1 << 15,
                   .enoughItems = 1 << 21},
     .products = {.launch = 2.5,
                  .perElement = 0.095e-3,
                  .perOutput = 0.14e-3,
                  .perStep = 0.6,
                  .precisionFactors = {1.6, 1.4, 1, 1},
                  .perExactProduct = 1 / 4.5e6,
                  .perExactTerm = 0.01,
                  .redoFactor = 10}},
});

} // namespace

const Gpu& gpuFor(int architecture) {
  const auto newer = std::ranges::upper_bound(kGpus, architecture, {}, &Gpu::architecture);
  return newer == kGpus.begin() ? *newer : *std::prev(newer);
}

std::optional<std::string> whyUnsupported(int architecture) {
  // Generated code fills tensor-core fragments in the layout that Turing brought.
  constexpr int kOldest = 750;
  if (architecture == 0 || architecture >= kOldest) return std::nullopt;
  return text("this code is for sm_{0}, and approxcc's needs sm_75 or later", architecture / 10);
}

} // namespace approxcc
