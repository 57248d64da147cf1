// The product of packed doubles where there is no cuBLASLt. The warps share their operands through the L1 cache.
#ifndef APPROXCC_MATRIX_PACKED_DOUBLE_PRODUCT_H
#define APPROXCC_MATRIX_PACKED_DOUBLE_PRODUCT_H

#include "../warp.h"
#include "product.h"

namespace approxcc {
namespace matrix {
namespace packed {

/// 8 rows by 8 columns, over 4 terms. Lane 4g + t has term t of row g and of column g, and sums 2t and 2t + 1 of row g.
__device__ __forceinline__ void multiplyAdd(double2& sums, double ofRow, double ofColumn) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
      : "+d"(sums.x), "+d"(sums.y)
      : "d"(ofRow), "d"(ofColumn));
#else
#pragma unroll 1
  for (int term = 0; term < 4; ++term) {
    const double left = __shfl_sync(kAllLanes, ofRow, term, 4);
    sums.x += left * __shfl_sync(kAllLanes, ofColumn, laneIndex() % 4 * 8 + term);
    sums.y += left * __shfl_sync(kAllLanes, ofColumn, laneIndex() % 4 * 8 + 4 + term);
  }
#endif
}

template <bool, bool>
__device__ __forceinline__ void multiplyTile(const Product<double>& product, Point tile, int) {
  const int row = tile.row + warpIndex() / 2 * 32, column = tile.column + warpIndex() % 2 * 32;
  const int line = laneIndex() / 4, quarter = laneIndex() % 4;
  double2 sums[16] = {};
#pragma unroll 2
  for (int first = 0; first < product.terms; first += 4) {
    double rows[4], columns[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      rows[i] = *product.left.at(tile.batch, row + 8 * i + line, first + quarter);
      columns[i] = *product.right.at(tile.batch, column + 8 * i + line, first + quarter);
    }
#pragma unroll
    for (int i = 0; i < 16; ++i) multiplyAdd(sums[i], rows[i / 4], columns[i % 4]);
  }
#pragma unroll
  for (int i = 0; i < 16; ++i)
    product.put({tile.batch, row + i / 4 * 8 + line, column + i % 4 * 8 + 2 * quarter, 0}, sums[i]);
}

} // namespace packed
} // namespace matrix
} // namespace approxcc

#endif
