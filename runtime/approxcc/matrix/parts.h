// A product with few outputs and many terms leaves most of a GPU idle. So several blocks each add a part of a tile's terms,
// and a second launch gathers their sums, always in the same order.
#ifndef APPROXCC_MATRIX_PARTS_H
#define APPROXCC_MATRIX_PARTS_H

#include "reduction.h"
#include "tiling.h"

namespace approxcc {
namespace matrix {

template <class Tile, class Math> class TileParts {
public:
  __device__ __forceinline__ explicit TileParts(const Parts& parts) : parts(parts) {}

  /// This block's. It may be empty.
  __device__ __forceinline__ Terms shareOf(Terms all) const {
    const long long size = count(0, count(all.begin, all.end, Tile::kDepth), parts.count) * Tile::kDepth;
    return all.from(all.begin + blockIdx.z * size).below(all.begin + (blockIdx.z + 1) * size);
  }

  __device__ __forceinline__ void keep(Sums<Tile, Math>& sums, const Reduced& reduced) const {
    float* const place = placeOf(blockIdx.z);
#pragma unroll
    for (int i = 0; i < kEach; ++i) place[i * Tile::kThreads + threadIdx.x] = sums.element(i);
    if (threadIdx.x == 0) reducedOf(blockIdx.z) = reduced;
  }

  /// In the scale of the part with the largest operands.
  __device__ __forceinline__ Reduced gather(Sums<Tile, Math>& sums) const {
    constexpr int kAbove = 1024, kLeastWhole = -70;
    unsigned largest = 0;
    for (int part = laneIndex(); part < parts.count; part += 32)
      if (reducedOf(part).norms != 0) largest = ::umax(largest, kAbove + reducedOf(part).unscale.exponent());
    largest = warpMaximum(largest);
    const int exponent = largest == 0 ? 0 : static_cast<int>(largest) - kAbove;
    float smallestTrusted = 0, norms = 0;
#pragma unroll 2
    for (int part = 0; part < parts.count; ++part) {
      const Reduced own = reducedOf(part);
      const int change = own.norms == 0 ? 0 : own.unscale.exponent() - exponent;
      const float factor = powerOfTwo(::max(change, -126));
      // Further down, a part's sums may lose digits. They are then below 1.
      smallestTrusted += own.unscale.smallestTrusted * factor + (change < kLeastWhole ? 1 : 0);
      norms = hypotf(norms, own.norms * factor);
#pragma unroll
      for (int i = 0; i < kEach; ++i)
        sums.element(i) = fmaf(placeOf(part)[i * Tile::kThreads + threadIdx.x], factor, sums.element(i));
    }
    return {Unscale::by(exponent, smallestTrusted), norms * rootOf(static_cast<float>(parts.count))};
  }

private:
  static constexpr int kEach = Tile::kRows * Tile::kColumns / Tile::kThreads;
  static_assert(sizeof(Reduced) <= sizeof(float) * (Parts::floatsOfEach<Tile>() - kEach * Tile::kThreads),
                "");

  __device__ __forceinline__ float* placeOf(unsigned part) const {
    const size_t tile = static_cast<size_t>(blockIdx.y) * gridDim.x + blockIdx.x;
    return parts.memory + (tile * parts.count + part) * Parts::floatsOfEach<Tile>();
  }
  __device__ __forceinline__ Reduced& reducedOf(unsigned part) const {
    return *reinterpret_cast<Reduced*>(placeOf(part) + kEach * Tile::kThreads);
  }

  const Parts& parts;
};

} // namespace matrix
} // namespace approxcc

#endif
