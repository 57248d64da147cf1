// Which of a tile's rows, columns and terms the original launch would read.
#ifndef APPROXCC_MATRIX_COVERAGE_H
#define APPROXCC_MATRIX_COVERAGE_H

#include "slices.h"
#include "warp.h"

namespace approxcc {
namespace matrix {

/// A block's tile. Its last rows and columns may lie outside the launch.
struct Window {
  __device__ __forceinline__ int first(Left) const { return firstRow; }
  __device__ __forceinline__ int first(Right) const { return firstColumn; }
  __device__ __forceinline__ int end(Left) const { return rows; }
  __device__ __forceinline__ int end(Right) const { return columns; }

  int batch, firstRow, firstColumn;
  int rows, columns;
};

/// A bit for each term of one step.
template <class Tile> using TermSet = Either<(Tile::kDepth > 32), unsigned long long, unsigned>;

/// Lies in shared memory. All threads of the block call its members together, but for `isLive`.
template <class Problem, class Tile> class Coverage {
  static constexpr bool kIsMasked = FormOf<Problem>::kIsMasked;

public:
  /// A barrier must come between this and `termsOf`.
  __device__ __forceinline__ void start(const Problem& problem, Window window) {
    if (threadIdx.x < 2) begins[threadIdx.x] = kLargestExtent, ends[threadIdx.x] = -kLargestExtent;
    if (kIsMasked) evaluateMask(problem, window);
  }

  /// Whether a line of the tile gets to the reduction, provided that some line of the other side does.
  template <class Side>
  __device__ __forceinline__ bool isLive(const Problem& problem, Window window, int line) const {
    return isLive<Side>(problem, window, line, When<kIsMasked>());
  }

  /// Covers the terms of all live lines.
  template <class Side>
  __device__ __forceinline__ Terms termsOf(const Problem& problem, Window window, int lines) {
    if (!OperandOf<Problem, Side>::kTestsTerms)
      return problem.approxcc_terms(Side(), Side::at(window.batch, 0, 0));
    const int line = static_cast<int>(threadIdx.x);
    if (line < lines && isLive<Side>(problem, window, line)) {
      const Terms own =
          problem.approxcc_terms(Side(), Side::at(window.batch, window.first(Side()) + line, 0));
      if (own.begin < own.end)
        atomicMin(begins + Side::kIndex, own.begin), atomicMax(ends + Side::kIndex, own.end);
    }
    __syncthreads();
    return {__shfl_sync(kAllLanes, begins[Side::kIndex], 0), __shfl_sync(kAllLanes, ends[Side::kIndex], 0)};
  }

  /// Tells the other side which terms this thread's lines take. A barrier must come before `takenTerms`.
  template <class Side> __device__ __forceinline__ void announce(TermSet<Tile> terms) {
    terms = warpUnion(terms);
    if (laneIndex() == 0) taken[Side::kIndex][warpIndex()] = terms;
  }

  template <class Side> __device__ __forceinline__ TermSet<Tile> takenTerms() const {
    TermSet<Tile> terms = 0;
#pragma unroll
    for (int warp = 0; warp < Tile::kWarps; ++warp) terms |= taken[Side::kIndex][warp];
    return terms;
  }

private:
  template <class Side>
  __device__ __forceinline__ bool isLive(const Problem&, Window, int line, When<true>) const {
    return (live[Side::kIndex][line / 32] >> line % 32 & 1) != 0;
  }
  template <class Side>
  __device__ __forceinline__ bool isLive(const Problem& problem, Window window, int line, When<false>) const {
    line += window.first(Side());
    return line < window.end(Side()) && problem.approxcc_reaches(Side(), Side::at(window.batch, line, 0));
  }

  /// A thread tries one column with every `kStride`th row.
  __device__ __forceinline__ void evaluateMask(const Problem& problem, Window window) {
    constexpr int kStride = Tile::kThreads / Tile::kColumns, kCount = Tile::kRows / kStride;
    const int column = threadIdx.x % Tile::kColumns, firstRow = threadIdx.x / Tile::kColumns;
    if (threadIdx.x < 2 * kWords) live[threadIdx.x / kWords][threadIdx.x % kWords] = 0;
    unsigned long long rows = 0;
#pragma unroll 8
    for (int i = 0; i < kCount; ++i) {
      const Point at = {window.batch, window.firstRow + firstRow + i * kStride, window.firstColumn + column,
                        0};
      if (at.row < window.rows && at.column < window.columns && matrix::reaches(problem, at))
        rows |= 1ull << i;
    }
    const unsigned columns = __ballot_sync(kAllLanes, rows != 0);
    rows = warpUnion(rows);
    __syncthreads();
    if (laneIndex() == 0) atomicOr(live[Right::kIndex] + column / 32, columns);
    for (int i = laneIndex(); i < kCount; i += 32) {
      const int row = firstRow + i * kStride;
      if ((rows >> i & 1) != 0) atomicOr(live[Left::kIndex] + row / 32, 1u << row % 32);
    }
    __syncthreads();
  }

  static constexpr int kWords = 4;
  static_assert(Tile::kRows <= 32 * kWords && Tile::kColumns <= 32 * kWords &&
                    Tile::kThreads >= 32 * kWords && Tile::kColumns % 32 == 0 && Tile::kDepth <= 64,
                "a tile's lines and terms must fit these sets");

  TermSet<Tile> taken[2][Tile::kWarps];
  unsigned live[2][kWords];
  int begins[2], ends[2];
};

} // namespace matrix
} // namespace approxcc

#endif
