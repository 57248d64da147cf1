// The product of packed halves where there is no cuBLASLt, in code for sm_90a. Each of two warpgroups has 64 rows.
#ifndef APPROXCC_MATRIX_PACKED_GROUP_PRODUCT_H
#define APPROXCC_MATRIX_PACKED_GROUP_PRODUCT_H

#include "../warp.h"
#include "../warpgroup.h"
#include "product.h"

namespace approxcc {
namespace matrix {
namespace packed {

/// Starts the copies of one step of 128 lines.
template <bool IsAlongTerms>
__device__ __forceinline__ void fetchSwizzled(__half* to, const __half* corner, long long pitch, int step) {
  constexpr int kTerms = OwnTile<__half>::kTerms;
  using Layout = Swizzled<kTerms, IsAlongTerms>;
  constexpr unsigned kChunksOfRow = (IsAlongTerms ? kTerms : kLineMultiple) / 8,
                     kRowsAtOnce = OwnTile<__half>::kThreads / kChunksOfRow;
  const unsigned row = threadIdx.x / kChunksOfRow, inRow = threadIdx.x % kChunksOfRow * 8;
  to += IsAlongTerms ? Layout::offset(row, inRow) : Layout::offset(inRow, row);
  corner += step * kTerms * (IsAlongTerms ? 1 : pitch) + row * pitch + inRow;
#pragma unroll
  for (int i = 0; i < (IsAlongTerms ? kLineMultiple : kTerms); i += kRowsAtOnce)
    startCopy(sharedAddress(to + i * Layout::kRow), reinterpret_cast<const uint4*>(corner + i * pitch));
}

/// A step's products run while the block waits for the next step. There are at least three stages.
template <bool IsLeftAlongTerms, bool IsRightAlongTerms>
__device__ __forceinline__ void multiplyTile(const Product<__half>& product, Point tile, int stages) {
  using Own = OwnTile<__half>;
  constexpr int kPart = kLineMultiple * Own::kTerms, kFragments = Own::kColumns / 16;
  const int second = tile.column + (tile.column + kLineMultiple < product.right.lines ? kLineMultiple : 0);
  const __half* const corners[] = {product.left.at(tile.batch, tile.row, 0),
                                   product.right.at(tile.batch, tile.column, 0),
                                   product.right.at(tile.batch, second, 0)};
  const int steps = product.terms / Own::kTerms, top = groupIndex() * kGroupSide;
  __half* const ring = reinterpret_cast<__half*>(swizzledShared());
  int filled = 0, read = 0;
  const auto take = [&](int& stage) {
    __half* const place = ring + stage * 3 * kPart;
    stage = stage + 1 == stages ? 0 : stage + 1;
    return place;
  };
  const auto fetch = [&](int step) {
    __half* const to = take(filled);
    if (step < steps) {
      fetchSwizzled<IsLeftAlongTerms>(to, corners[0], product.left.pitch, step);
      fetchSwizzled<IsRightAlongTerms>(to + kPart, corners[1], product.right.pitch, step);
      fetchSwizzled<IsRightAlongTerms>(to + 2 * kPart, corners[2], product.right.pitch, step);
    }
    endCopies();
  };

  struct {
    float x[8];
  } sums[kFragments] = {};
#pragma unroll
  for (int i = 0; i < 8 * kFragments; ++i) pin(sums[i / 8].x[i % 8]);
#pragma unroll 1
  for (int step = 0; step < stages - 1; ++step) fetch(step);
  awaitCopiesBut(stages - 2), showToWarpgroups(), __syncthreads();
#pragma unroll 1
  for (int step = 0; step < steps; ++step) {
    const __half* const from = take(read);
    openProducts();
#pragma unroll
    for (int term = 0; term < Own::kTerms; term += 16)
#pragma unroll
      for (int column = 0; column < Own::kColumns; column += kGroupSide)
        matrix::startProduct<__half, IsLeftAlongTerms, IsRightAlongTerms>(
            sums + column / 16, Swizzled<Own::kTerms, IsLeftAlongTerms>::descriptor(from, top, term),
            Swizzled<Own::kTerms, IsRightAlongTerms>::descriptor(from + kPart, column, term));
    endProducts(), awaitProductsBut<1>();
    awaitCopiesBut(stages - 3), showToWarpgroups(), __syncthreads();
    fetch(step + stages - 1);
  }
  awaitProductsBut<0>();
#pragma unroll
  for (int i = 0; i < 8 * kFragments; ++i) pin(sums[i / 8].x[i % 8]);

#pragma unroll
  for (int i = 0; i < 8 * kFragments; i += 2) {
    const Point at = {tile.batch, tile.row + warpIndex() * 16 + laneIndex() / 4 + i / 2 % 2 * 8,
                      tile.column + i / 4 * 8 + laneIndex() % 4 * 2, 0};
    if (i / 4 * 8 < kLineMultiple || second != tile.column)
      product.put(at, float2{sums[i / 8].x[i % 8], sums[i / 8].x[i % 8 + 1]});
  }
}

} // namespace packed
} // namespace matrix
} // namespace approxcc

#endif
