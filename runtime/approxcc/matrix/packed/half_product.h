// The product of packed halves where there is no cuBLASLt. Copies to shared memory run several steps ahead.
#ifndef APPROXCC_MATRIX_PACKED_HALF_PRODUCT_H
#define APPROXCC_MATRIX_PACKED_HALF_PRODUCT_H

#include "../copies.h"
#include "../warp.h"
#include "product.h"

namespace approxcc {
namespace matrix {
namespace packed {

constexpr int kStepTerms = OwnTile<__half>::kTerms;

/// One step of 128 lines in shared memory, in chunks of 8 numbers. A row's chunks are swizzled, so that the eight rows that
/// ldmatrix reads together fall in different banks.
template <bool IsAlongTerms> struct Staged {
  static constexpr int kBytes = kLineMultiple * kStepTerms * sizeof(__half);
  static constexpr unsigned kChunksOfRow = (IsAlongTerms ? kStepTerms : kLineMultiple) / 8;

  __device__ __forceinline__ unsigned addressOf(unsigned row, unsigned chunk) const {
    return first + 16 * (row * kChunksOfRow + (chunk ^ (kChunksOfRow == 4 ? row / 2 % 4 : row % 8)));
  }

  __device__ __forceinline__ void fetch(const __half* corner, long long pitch, int step) const {
    constexpr int kRowsAtOnce = OwnTile<__half>::kThreads / kChunksOfRow;
    const unsigned row = threadIdx.x / kChunksOfRow, chunk = threadIdx.x % kChunksOfRow;
    corner += step * kStepTerms * (IsAlongTerms ? 1 : pitch) + row * pitch + 8 * chunk;
#pragma unroll
    for (int i = 0; i < (IsAlongTerms ? kLineMultiple : kStepTerms); i += kRowsAtOnce)
      startCopy(addressOf(row, chunk) + 16 * i * kChunksOfRow,
                reinterpret_cast<const uint4*>(corner + i * pitch));
  }

  /// 16 lines of 16 terms: x has the first 8 of both, y the other lines, z the other terms, and w the rest.
  __device__ __forceinline__ uint4 load(unsigned line, unsigned term) const {
    const unsigned lane = threadIdx.x % 32, row = lane % 8;
    line += lane / 8 % 2 * 8, term += lane / 16 * 8;
    uint4 x;
    if (IsAlongTerms)
      asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                   : "=r"(x.x), "=r"(x.y), "=r"(x.z), "=r"(x.w)
                   : "r"(addressOf(line + row, term / 8))
                   : "memory");
    else
      asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                   : "=r"(x.x), "=r"(x.y), "=r"(x.z), "=r"(x.w)
                   : "r"(addressOf(term + row, line / 8))
                   : "memory");
    return x;
  }

  unsigned first;
};

/// 16 rows by 8 columns, over 16 terms.
__device__ __forceinline__ void multiplyAdd(float4& sums, uint4 rows, unsigned early, unsigned late) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
      "{%0, %1, %2, %3};"
#else
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%8}, {%0, %1, %2, %3};"
      "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%6, %7}, {%9}, {%0, %1, %2, %3};"
#endif
      : "+f"(sums.x), "+f"(sums.y), "+f"(sums.z), "+f"(sums.w)
      : "r"(rows.x), "r"(rows.y), "r"(rows.z), "r"(rows.w), "r"(early), "r"(late));
}

/// A warp has 64 x 64 sums. It loads the next 16 terms while it multiplies these, across the barrier too.
template <bool IsLeftAlongTerms, bool IsRightAlongTerms>
__device__ __forceinline__ void multiplyTile(const Product<__half>& product, Point tile, int stages) {
  using Rows = Staged<IsLeftAlongTerms>;
  using Columns = Staged<IsRightAlongTerms>;
  constexpr int kStageBytes = OwnTile<__half>::kStageBytes;
  const unsigned warp = threadIdx.x / 32, row = warp / 4 * 64, column = warp % 4 * 64;
  // The last tile may have only its first half.
  const int second = tile.column + (tile.column + kLineMultiple < product.right.lines ? kLineMultiple : 0);
  const __half* const corners[] = {product.left.at(tile.batch, tile.row, 0),
                                   product.right.at(tile.batch, tile.column, 0),
                                   product.right.at(tile.batch, second, 0)};
  const int steps = product.terms / kStepTerms;
  const unsigned ring = sharedAddress(dynamicShared());
  unsigned filled = ring, read = ring;
  const auto advance = [&](unsigned& stage) {
    stage = stage == ring + (stages - 1) * kStageBytes ? ring : stage + kStageBytes;
  };
  const auto fetch = [&](int step) {
    if (step < steps) {
      Rows{filled}.fetch(corners[0], product.left.pitch, step);
      Columns{filled + Rows::kBytes}.fetch(corners[1], product.right.pitch, step);
      Columns{filled + Rows::kBytes + Columns::kBytes}.fetch(corners[2], product.right.pitch, step);
    }
    endCopies();
    advance(filled);
  };
  uint4 rows[2][4], columns[2][4];
  const auto load = [&](int term) {
    const Columns own = {read + Rows::kBytes + column / kLineMultiple * Columns::kBytes};
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      rows[term / 16 % 2][i] = Rows{read}.load(row + 16 * i, term);
      columns[term / 16 % 2][i] = own.load(column % kLineMultiple + 16 * i, term);
    }
  };

  float4 sums[4][8] = {};
#pragma unroll 1
  for (int step = 0; step < stages - 1; ++step) fetch(step);
  awaitCopiesBut(stages - 2);
  __syncthreads();
  load(0);
#pragma unroll 1
  for (int step = 0; step < steps; ++step) {
#pragma unroll
    for (int term = 0; term < kStepTerms; term += 16) {
      if (term + 16 == kStepTerms) awaitCopiesBut(stages - 2), __syncthreads(), advance(read);
      load((term + 16) % kStepTerms);
      if (term == 0) fetch(step + stages - 1);
#pragma unroll
      for (int i = 0; i < 16; ++i) {
        const uint4 ofRows = rows[term / 16 % 2][i / 4], ofColumns = columns[term / 16 % 2][i % 4];
        multiplyAdd(sums[i / 4][i % 4 * 2], ofRows, ofColumns.x, ofColumns.z);
        multiplyAdd(sums[i / 4][i % 4 * 2 + 1], ofRows, ofColumns.y, ofColumns.w);
      }
    }
  }

  if (tile.column + static_cast<int>(column) >= product.right.lines) return;
#pragma unroll
  for (int i = 0; i < 32; ++i) {
    const Point at = {tile.batch, tile.row + static_cast<int>(row) + i / 8 * 16 + laneIndex() / 4,
                      tile.column + static_cast<int>(column) + i % 8 * 8 + laneIndex() % 4 * 2, 0};
    const float4 four = sums[i / 8][i % 8];
    product.put(at, float2{four.x, four.y}),
        product.put({at.batch, at.row + 8, at.column, 0}, float2{four.z, four.w});
  }
}

} // namespace packed
} // namespace matrix
} // namespace approxcc

#endif
