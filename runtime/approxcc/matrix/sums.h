// A warp's sums, on tensor cores.
#ifndef APPROXCC_MATRIX_SUMS_H
#define APPROXCC_MATRIX_SUMS_H

#include "factor.h"
#include "warp.h"

namespace approxcc {
namespace matrix {

template <class Tile, class Math> class Sums {
public:
  static constexpr int kDown = Tile::kWarpRows / 16, kAcross = Tile::kWarpColumns / 16;

  /// Within the tile.
  static __device__ __forceinline__ int firstRow() { return warpIndex() / kWarpsAcross * Tile::kWarpRows; }
  static __device__ __forceinline__ int firstColumn() {
    return warpIndex() % kWarpsAcross * Tile::kWarpColumns;
  }

  __device__ __forceinline__ Sums() {
#pragma unroll
    for (int i = 0; i < kDown * kAcross; ++i) wmma::fill_fragment(sums[i], 0.0f);
  }

  __device__ __forceinline__ void multiplyBy(float factor) {
#pragma unroll
    for (int i = 0; i < kDown * kAcross; ++i)
#pragma unroll
      for (int j = 0; j < sums[i].num_elements; ++j) sums[i].x[j] *= factor;
  }

  /// Adds the product of the two stages' tiles.
  template <class LeftStage, class RightStage>
  __device__ __forceinline__ void add(const typename Math::Number* left, const typename Math::Number* right) {
    constexpr int kParts = Math::kParts;
#pragma unroll
    for (int term = 0; term < Tile::kDepth; term += Math::kDepth) {
      Factor<Math, RightStage> columns[kAcross];
#pragma unroll
      for (int j = 0; j < kAcross; ++j) columns[j].load(right, firstColumn() + 16 * j, term);
#pragma unroll
      for (int i = 0; i < kDown; ++i) {
        Factor<Math, LeftStage> rows;
        rows.load(left, firstRow() + 16 * i, term);
#pragma unroll
        for (int product = 0; product < 2 * kParts - 1; ++product)
#pragma unroll
          for (int j = 0; j < kAcross; ++j)
            wmma::mma_sync(sums[i * kAcross + j], rows.parts[product / 2], columns[j].parts[product % 2],
                           sums[i * kAcross + j]);
      }
    }
  }

  /// Stores the `band`th 16 rows.
  __device__ __forceinline__ void store(int band, float* to, int pitch) const {
#pragma unroll
    for (int j = 0; j < kAcross; ++j)
      wmma::store_matrix_sync(to + 16 * j, sums[band * kAcross + j], pitch, wmma::mem_row_major);
  }

private:
  static constexpr int kWarpsAcross = Tile::kColumns / Tile::kWarpColumns;

  wmma::fragment<wmma::accumulator, 16, 16, Math::kDepth, float> sums[kDown * kAcross];
};

} // namespace matrix
} // namespace approxcc

#endif
