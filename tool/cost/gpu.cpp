#include "cost/gpu.h"

#include "support/error.h"

#include <algorithm>

namespace approxcc {
namespace {

constexpr Gpu kReference = {900, "H100", 132, 128, 64, 1.755, 3, /*isMeasured=*/true};

/// By rising architecture. Memory is taken to reach nine tenths of its peak bandwidth.
/// docs/internals/costs.md says what each figure was checked against.
constexpr auto kGpus = std::to_array<Gpu>({
    {500, "M40", 24, 128, 4, 1.11, 0.26},
    {600, "P100", 56, 64, 32, 1.48, 0.66},
    {610, "P40", 30, 128, 4, 1.53, 0.31},
    {700, "V100", 80, 64, 32, 1.53, 0.81},
    {750, "T4", 40, 64, 2, 1.59, 0.29},
    {800, "A100", 108, 64, 32, 1.41, 1.8},
    {860, "RTX 3090", 82, 128, 2, 1.695, 0.84},
    {890, "RTX 4090", 128, 128, 2, 2.52, 0.91},
    kReference,
    {1000, "B200", 148, 128, 64, 1.965, 7},
    {1030, "B300", 148, 128, 2, 2.032, 7},
    {1100, "RTX 5090", 170, 128, 2, 2.41, 1.6},
});

constexpr double picosecondsPerSlot(const Gpu& gpu) {
  return 1000 / (gpu.multiprocessors * gpu.lanes * gpu.gigahertz);
}

} // namespace

// Fitted to the studies of networks, deferred launches and matrix products.
const Gpu::Calls Gpu::kCalls = {.cheapestNetwork = 10,
                                .cheapestTable = 4,
                                .leastModel = 1.5,
                                .leastInDoubt = 3,
                                .threadBase = 6,
                                .perWeight = 0.24,
                                .perSplitWeight = 0.34,
                                .perStagedTile = 5.4,
                                .heavyExact = 100,
                                .crowding = 1.3,
                                .partialWarpFactor = 5};
const Gpu::Deferring Gpu::kDeferring = {
    .perCall = 0.5, .secondLaunch = 6e6, .efficiency = 0.8, .fewestItems = 1 << 15, .enoughItems = 1 << 21};
const Gpu::Products Gpu::kProducts = {
    .launch = 2.5, .perExactProduct = 1 / 4.5e6, .perExactTerm = 0.01, .redoFactor = 10};

double Gpu::costOf(Work work) const {
  return (work.slots * picosecondsPerSlot(kReference)) + surchargeFor(work.doubles);
}

double Gpu::surchargeFor(double doubles) const {
  return doubles * ((lanes / doubleLanes) - Work::kSlotsOfDouble) * picosecondsPerSlot(kReference);
}

double Gpu::onTarget(double cost) const {
  return cost * picosecondsPerSlot(*this) / picosecondsPerSlot(kReference);
}

const Gpu& gpuFor(const Origin& origin) {
  return origin.namesTarget && origin.architecture != 0 ? gpuFor(origin.architecture) : kReference;
}

const Gpu& gpuFor(int architecture) {
  const auto newer = std::ranges::upper_bound(kGpus, architecture, {}, &Gpu::architecture);
  return newer == kGpus.begin() ? *newer : *std::prev(newer);
}

std::optional<std::string> whyTooOld(const Origin& origin, int oldest, std::string_view what) {
  if (origin.architecture == 0 || origin.architecture >= oldest) return std::nullopt;
  return text("{0} needs sm_{1} or later, and this code is for sm_{2}{3}", what, oldest / 10,
              origin.architecture / 10,
              origin.namesTarget ? "" : ", nvcc's default (name the GPU with -arch)");
}

} // namespace approxcc
