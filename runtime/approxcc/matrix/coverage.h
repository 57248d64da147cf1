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
  /// Of the ring.
  int stages;
};

template <class Tile> __host__ __device__ constexpr int linesOf(Left) { return Tile::kRows; }
template <class Tile> __host__ __device__ constexpr int linesOf(Right) { return Tile::kColumns; }

/// A bit for each term of one step.
template <class Tile> using TermSet = Either<(Tile::kDepth > 32), unsigned long long, unsigned>;

/// Lies in shared memory. All threads of the block call its members together.
///
/// A line is live if it gets to the reduction, provided that some line of the other side does.
template <class Problem, class Tile> class Coverage {
public:
  /// Returns whether all lines are live.
  __device__ __forceinline__ bool start(const Problem& problem, Window window) {
    if (threadIdx.x < 2) begins[threadIdx.x] = kLargestExtent, ends[threadIdx.x] = -kLargestExtent;
    if (kTestsTerms && threadIdx.x == 0) latestBegin = -kLargestExtent, earliestEnd = kLargestExtent;
    return findLive(problem, window, When<FormOf<Problem>::kIsMasked>());
  }

  /// A bit for each line from this one up to the next multiple of 32.
  template <class Side> __device__ __forceinline__ unsigned liveFrom(unsigned line) const {
    return live[Side::kIndex][line / 32] >> line % 32;
  }

  template <class Side> __device__ __forceinline__ int liveLines() const {
    int lines = 0;
#pragma unroll
    for (int first = 0; first < linesOf<Tile>(Side()); first += 32) lines += __popc(liveFrom<Side>(first));
    return lines;
  }

  /// The first from `line` on, or `otherwise`.
  template <class Side> __device__ __forceinline__ int nextLive(int line, int otherwise) const {
    for (; line < linesOf<Tile>(Side()); line = (line | 31) + 1)
      if (const unsigned lines = liveFrom<Side>(line)) return line + __ffs(static_cast<int>(lines)) - 1;
    return otherwise;
  }

  __device__ __forceinline__ bool hasLiveLines() const {
    return uniform(liveLines<Left>() * liveLines<Right>() != 0);
  }

  /// Covers the terms of all live lines.
  template <class Side> __device__ __forceinline__ Terms termsOf(const Problem& problem, Window window) {
    if (!OperandOf<Problem, Side>::kTestsTerms)
      return problem.approxcc_terms(Side(), Side::at(window.batch, 0, 0));
    const int line = static_cast<int>(threadIdx.x);
    if (line < linesOf<Tile>(Side()) && (liveFrom<Side>(line) & 1) != 0) {
      const Terms own =
          problem.approxcc_terms(Side(), Side::at(window.batch, window.first(Side()) + line, 0));
      if (own.begin < own.end)
        atomicMin(begins + Side::kIndex, own.begin), atomicMax(ends + Side::kIndex, own.end);
      if (kIsBounded) atomicMax(&latestBegin, own.begin), atomicMin(&earliestEnd, own.end);
    }
    __syncthreads();
    return {__shfl_sync(kAllLanes, begins[Side::kIndex], 0), __shfl_sync(kAllLanes, ends[Side::kIndex], 0)};
  }

  /// After `termsOf`: those that all live lines are known to take.
  __device__ __forceinline__ Terms commonTerms() const {
    if (!kTestsTerms) return Terms();
    if (!kIsBounded) return {0, 0};
    return {__shfl_sync(kAllLanes, latestBegin, 0), __shfl_sync(kAllLanes, earliestEnd, 0)};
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
  /// A thread tries one line, if there is one for it. Returns false if that is not live.
  template <class Side> __device__ __forceinline__ bool tryLine(const Problem& problem, Window window) {
    const int line = static_cast<int>(threadIdx.x), inLaunch = window.first(Side()) + line;
    const bool isInTile = line < linesOf<Tile>(Side());
    const bool isLive = isInTile && inLaunch < window.end(Side()) &&
                        problem.approxcc_reaches(Side(), Side::at(window.batch, inLaunch, 0));
    const unsigned lines = __ballot_sync(kAllLanes, isLive);
    if (isInTile && laneIndex() == 0) live[Side::kIndex][warpIndex()] = lines;
    return isLive || !isInTile;
  }
  __device__ __forceinline__ bool findLive(const Problem& problem, Window window, When<false>) {
    const bool hasRow = tryLine<Left>(problem, window), hasColumn = tryLine<Right>(problem, window);
    return allInBlock(hasRow && hasColumn);
  }

  /// Under a mask, a thread tries one column with every `kStride`th row. Past the launch's edge it repeats the last.
  __device__ __forceinline__ bool findLive(const Problem& problem, Window window, When<true>) {
    constexpr int kStride = Tile::kThreads / Tile::kColumns, kCount = Tile::kRows / kStride, kAtOnce = 8;
    static_assert(kCount % kAtOnce == 0 && kCount <= 64, "a thread's rows must fit `rows`");
    const int column = threadIdx.x % Tile::kColumns, firstRow = threadIdx.x / Tile::kColumns;
    if (threadIdx.x < 2 * kWords) live[threadIdx.x / kWords][threadIdx.x % kWords] = 0;
    unsigned long long rows = 0;
#pragma unroll 1
    for (int first = 0; first < kCount; first += kAtOnce) {
      unsigned reached = 0;
#pragma unroll
      for (int i = 0; i < kAtOnce; ++i) {
        const int row = window.firstRow + firstRow + (first + i) * kStride;
        const Point at = {window.batch, ::min(row, window.rows - 1),
                          ::min(window.firstColumn + column, window.columns - 1), 0};
        if (matrix::reaches(problem, at) & (row == at.row)) reached |= 1u << i;
      }
      rows |= static_cast<unsigned long long>(reached) << first;
    }
    if (window.firstColumn + column >= window.columns) rows = 0;
    const unsigned columns = __ballot_sync(kAllLanes, rows != 0);
    rows = warpUnion(rows);
    __syncthreads();
    if (laneIndex() == 0) atomicOr(live[Right::kIndex] + column / 32, columns);
    for (int i = laneIndex(); i < kCount; i += 32) {
      const int row = firstRow + i * kStride;
      if ((rows >> i & 1) != 0) atomicOr(live[Left::kIndex] + row / 32, 1u << row % 32);
    }
    __syncthreads();
    return uniform(liveLines<Left>() == Tile::kRows && liveLines<Right>() == Tile::kColumns);
  }

  static constexpr bool kTestsTerms =
      OperandOf<Problem, Left>::kTestsTerms || OperandOf<Problem, Right>::kTestsTerms;
  static constexpr bool kIsBounded =
      OperandOf<Problem, Left>::kIsBounded && OperandOf<Problem, Right>::kIsBounded;
  static constexpr int kWords = Tile::kRows > 128 || Tile::kColumns > 128 ? 8 : 4;
  static_assert(Tile::kRows <= 32 * kWords && Tile::kColumns <= 32 * kWords &&
                    Tile::kThreads >= 32 * kWords && Tile::kColumns % 32 == 0 && Tile::kDepth <= 64,
                "a tile's lines and terms must fit these sets");

  alignas(16) TermSet<Tile> taken[2][Tile::kWarps];
  alignas(16) unsigned live[2][kWords];
  int begins[2], ends[2], latestBegin, earliestEnd;
};

} // namespace matrix
} // namespace approxcc

#endif
