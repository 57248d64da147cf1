// The packed schedule's kernels, in the order in which they run.
#ifndef APPROXCC_MATRIX_PACKED_KERNELS_H
#define APPROXCC_MATRIX_PACKED_KERNELS_H

#include "../../launch.h"
#include "product.h"

#ifdef APPROXCC_FILLS_KERNELS
#include "../warpgroup.h"
#include "double_product.h"
#include "patch.h"
#include "square.h"
#ifdef APPROXCC_WARPGROUPS
#include "group_product.h"
#else
#include "half_product.h"
#endif
#endif

namespace approxcc {
namespace matrix {
namespace packed {

/// The grid's x is the batch, and its y the side.
template <class Problem>
__global__ void __launch_bounds__(kPackingThreads)
    sampleOperands(const Problem problem, const Operands operands) {
#ifdef APPROXCC_FILLS_KERNELS
  if (blockIdx.x + blockIdx.y + threadIdx.x == 0) *operands.hasOutlier = 0;
  if (blockIdx.y == 0)
    packed::sampleBatch<Left>(problem, operands, blockIdx.x);
  else
    packed::sampleBatch<Right>(problem, operands, blockIdx.x);
#endif
}

/// The first time, the grid has a block for each patch.
template <class Problem, class Number>
__global__ void __launch_bounds__(kPackingThreads, sizeof(Number) == sizeof(double) ? 2 : 3)
    packOperands(const Problem problem, const Operands operands, bool isAgain) {
#ifdef APPROXCC_FILLS_KERNELS
  if (isAgain && *operands.hasOutlier == 0) return;
  const unsigned ofLeft = operands.panels[0].patches(), all = ofLeft + operands.panels[1].patches();
  Number* const kind = nullptr;
#pragma unroll 1
  for (unsigned patch = blockIdx.x; patch < all; patch += gridDim.x)
    if (patch < ofLeft)
      Patch<Problem, Left>(problem, operands, patch).pack(kind, isAgain);
    else
      Patch<Problem, Right>(problem, operands, patch - ofLeft).pack(kind, isAgain);
#endif
}

/// A warp for each line. A template, so that only files that use it have it.
template <int Threads> __global__ void __launch_bounds__(Threads) surveyLines(const Operands operands) {
#ifdef APPROXCC_FILLS_KERNELS
  const long long line = static_cast<long long>(blockIdx.x) * (Threads / 32) + warpIndex();
  const long long ofLeft = operands.panels[0].allLines();
  if (line < ofLeft)
    surveyLine(operands.panels[0], line, operands.hasOutlier);
  else
    surveyLine(operands.panels[1], line - ofLeft, operands.hasOutlier);
#endif
}

/// The grid's y is the batch. Tiles run down bands of a few rows, so that those that run together share both operands.
template <class Number, bool IsLeftAlongTerms, bool IsRightAlongTerms>
__global__ void __launch_bounds__(OwnTile<Number>::kThreads, OwnTile<Number>::kBlocks)
    multiplyPacked(Product<Number> product, unsigned down, unsigned across, int stages) {
#ifdef APPROXCC_FILLS_KERNELS
  constexpr unsigned kBand = 16;
  product.left.isAlongTerms = IsLeftAlongTerms, product.right.isAlongTerms = IsRightAlongTerms;
  const unsigned top = blockIdx.x / (kBand * across) * kBand, height = ::umin(kBand, down - top);
  const unsigned inBand = blockIdx.x - top * across;
  const Point tile = {static_cast<int>(blockIdx.y),
                      static_cast<int>(top + inBand % height) * OwnTile<Number>::kRows,
                      static_cast<int>(inBand / height) * OwnTile<Number>::kColumns, 0};
  packed::multiplyTile<IsLeftAlongTerms, IsRightAlongTerms>(product, tile, stages);
#endif
}

/// A block has 32 rows of kLineMultiple columns. The last sums come first, since they may still be in the cache.
template <class Problem, class Made, class Sink>
__global__ void __launch_bounds__(kLineMultiple, sizeof(Made) == sizeof(double) ? 4 : 6)
    finishSums(const Problem problem, const Operands operands, const Slab slab, Sink sink) {
#ifdef APPROXCC_FILLS_KERNELS
  const int pitch = operands.panels[1].paddedLines, across = pitch / kLineMultiple;
  const int block = gridDim.x - 1 - blockIdx.x, batch = gridDim.y - 1 - blockIdx.y;
  const int row = block / across * 32, column = block % across * kLineMultiple + threadIdx.x;
  const Point corner = {slab.firstBatch + batch, slab.firstRow + row, column, 0};
  const Made* const first = static_cast<const Made*>(slab.sums) +
                            (static_cast<long long>(batch) * slab.rows + row) * pitch + column;
  const int rows = ::min(operands.panels[0].lines - corner.row, 32);
  if (rows > 0) packed::finishSquare(problem, operands, corner, Column<Made>{first, pitch, rows}, sink);
#endif
}

} // namespace packed
} // namespace matrix
} // namespace approxcc

#endif
