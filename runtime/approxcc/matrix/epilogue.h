// Hands a warp's sums to the rest of the user's kernel.
#ifndef APPROXCC_MATRIX_EPILOGUE_H
#define APPROXCC_MATRIX_EPILOGUE_H

#include "coverage.h"
#include "offset.h"
#include "redo.h"
#include "scale.h"
#include "sums.h"

namespace approxcc {
namespace matrix {

/// Turns the tensor cores' sums at an output into the kernel's. Returns whether they can be trusted.
template <class Sum>
__device__ __forceinline__ bool readTotal(const Unscale& unscale, Point, const float* sums, Sum& total) {
  total = unscale.apply<Sum>(sums[0]);
  return unscale.trusts(sums[0]);
}
template <class Sum>
__device__ __forceinline__ bool readTotal(const Unscale& unscale, Point, const float* sums,
                                          Pair<Sum>& total) {
  total = {unscale.apply<Sum>(sums[0]), unscale.apply<Sum>(sums[1])};
  return unscale.trusts(sums[0]) && unscale.trusts(sums[1]);
}

/// Sums pass through shared memory, 16 rows at a time, so that neighbouring lanes store neighbouring columns.
template <class Problem, class Tile, class Math> class Epilogue {
  using WarpSums = Sums<Tile, Math>;
  using Sum = SumOf<Problem>;
  using Total = TotalOf<Problem>;
  using Result = Output<StoredOf<Problem>>;

public:
  static constexpr int kPitch = Tile::kWarpColumns + 4, kFloatsPerWarp = 16 * kPitch;
  static constexpr int kBytes = Tile::kWarps * kFloatsPerWarp * sizeof(float);

  /// This warp's part of `kBytes` of shared memory.
  static __device__ __forceinline__ float* bandIn(void* memory) {
    return static_cast<float*>(memory) + warpIndex() * kFloatsPerWarp;
  }

  template <class Lines>
  __device__ __forceinline__ Epilogue(const Problem& problem, Window window, const Lines& coverage)
      : problem(problem), window(window),
        areAllReached(!FormOf<Problem>::kIsMasked && coverage.template liveLines<Left>() == Tile::kRows &&
                      hasLiveColumns(coverage)) {}

  /// For a tile in which no output gets to the reduction. The kernel may still store something there.
  template <class Sink> __device__ __forceinline__ void runWithoutSums(Sink& sink) const {
    if (column() % FormOf<Problem>::kColumnsTogether != 0) return;
    constexpr int kOutputs = WarpSums::kDown * kPerBand;
    // Mostly it stores nothing. That takes no address to find out.
    const bool isCut = !isInLaunch(pointOf(kOutputs - 1));
    bool stores = isCut && isInLaunch(pointOf(0));
#pragma unroll 8
    for (int i = 0; i < kOutputs && !isCut; ++i) {
      Result result;
      problem.approxcc_finish(pointOf(i), Total(), result);
      stores |= result.isWritten;
    }
#pragma unroll 1
    for (int i = 0; stores && i < kOutputs; ++i)
      if (isInLaunch(pointOf(i))) matrix::finishOutputs(problem, pointOf(i), Total(), sink);
  }

  /// The reader is what `readTotal` takes.
  template <class Reader, class Sink>
  __device__ __forceinline__ void run(const WarpSums& sums, Reader reader, float* band, Sink& sink) {
#pragma unroll 1
    for (int i = 0; i < WarpSums::kDown; ++i) {
      sums.store(i, band, kPitch);
      __syncwarp();
      if (distrustsBand(i * kPerBand, reader, band, sink, ChecksOffset<Problem, Sink>())) continue;
      if (!finishTogether(i * kPerBand, reader, band, sink, When<FormOf<Problem>::kIsPlain>()))
        finishInTurn(i * kPerBand, reader, band, sink);
      __syncwarp();
    }
    for (; uniform(untrusted != 0); untrusted &= untrusted - 1)
      matrix::redo(problem, pointOf(__ffsll(static_cast<long long>(untrusted)) - 1), untrusted != 0, sink);
  }

private:
  static constexpr int kRowsAtOnce = 32 / Tile::kWarpColumns, kPerBand = 16 / kRowsAtOnce;
  static_assert(WarpSums::kDown * kPerBand <= 64, "a lane's outputs must fit `untrusted`");

  static __device__ __forceinline__ int rowOf(int output) {
    return laneIndex() / Tile::kWarpColumns + output * kRowsAtOnce;
  }
  static __device__ __forceinline__ int column() { return laneIndex() % Tile::kWarpColumns; }

  __device__ __forceinline__ Point pointOf(unsigned output) const {
    const int band = output / kPerBand;
    return {window.batch, window.firstRow + WarpSums::firstRow(band) + rowOf(output % kPerBand),
            window.firstColumn + WarpSums::firstColumn(band) + column(), 0};
  }
  /// `pointOf(first + i)`, within one band.
  __device__ __forceinline__ Point belowOf(int first, int i) const {
    const Point top = pointOf(first);
    return {top.batch, top.row + i * kRowsAtOnce, top.column, 0};
  }
  __device__ __forceinline__ bool isInLaunch(Point at) const {
    return at.row < window.rows && at.column < window.columns;
  }

  template <class Lines> static __device__ __forceinline__ bool hasLiveColumns(const Lines& coverage) {
    unsigned live = 1;
#pragma unroll
    for (int band = 0; band < WarpSums::kDown; ++band)
      live &= coverage.template liveFrom<Right>(WarpSums::firstColumn(band) + column());
    return live != 0;
  }

  template <class Reader, class Sink>
  __device__ __forceinline__ bool finishTogether(int, Reader, const float*, Sink&, When<false>) const {
    return false;
  }

  /// The usual case. All loads come before the first store.
  template <class Sink>
  __device__ __forceinline__ bool finishTogether(int first, Unscale unscale, const float* band, Sink& sink,
                                                 When<true>) const {
    if (Sink::kMeasures) return false;
    float sums[kPerBand];
#pragma unroll
    for (int i = 0; i < kPerBand; ++i) sums[i] = band[rowOf(i) * kPitch + column()];
    if (!unscale.trustsAll(sums)) return false;
    if (areAllReached)
      finishAll<true>(first, unscale, sums, sink);
    else if (pointOf(first).column < window.columns)
      finishAll<false>(first, unscale, sums, sink);
    return true;
  }

  /// Where all are reached, the kernel's own bounds tests fold away.
  template <bool AreReached, class Sink>
  __device__ __forceinline__ void finishAll(int first, Unscale unscale, const float* sums, Sink& sink) const {
    Result results[kPerBand];
#pragma unroll
    for (int i = 0; i < kPerBand; ++i) {
      const Point at = belowOf(first, i);
      const bool isReached = !AreReached || matrix::reaches(problem, at);
      __builtin_assume(isReached);
      if (AreReached || at.row < window.rows)
        problem.approxcc_finish(at, unscale.apply<Sum>(sums[i]), results[i]);
    }
#pragma unroll
    for (int i = 0; i < kPerBand; ++i)
      if (results[i].isWritten) sink.take(belowOf(first, i), results[i]);
  }

  template <class Reader, class Sink>
  __device__ __forceinline__ void finishInTurn(int first, Reader reader, const float* band, Sink& sink) {
    if (pointOf(first).column >= window.columns || column() % FormOf<Problem>::kColumnsTogether != 0) return;
    const int count =
        clamped((window.rows - pointOf(first).row + kRowsAtOnce - 1) / kRowsAtOnce, 0, kPerBand);
#pragma unroll 1
    for (int i = 0; i < count; ++i) {
      const Point at = belowOf(first, i);
      Total total;
      if (readTotal(reader, at, band + rowOf(i) * kPitch + column(), total))
        matrix::finishOutputs(problem, at, total, sink);
      else
        untrusted |= 1ull << (first + i);
    }
  }

  template <class Reader, class Sink>
  __device__ __forceinline__ bool distrustsBand(int, Reader, const float*, Sink&, When<false>) {
    return false;
  }

  /// Samples the band's diagonal, and leaves all its outputs to be redone if their offsets cancel them.
  template <class Sink>
  __device__ __forceinline__ bool distrustsBand(int first, Unscale unscale, const float* band, Sink& sink,
                                                When<true>) {
    const int top = pointOf(first).row - rowOf(0), left = pointOf(first).column - column();
    if (top >= window.rows || left >= window.columns) return false;
    const int down = laneIndex() % 16 % (window.rows - top), across = column() % (window.columns - left);
    if (!matrix::offsetCancels(problem, {window.batch, top + down, left + across, 0},
                               unscale.apply<Sum>(band[down * kPitch + across]), sink.cancellation.share))
      return false;
    untrusted |= ((1ull << kPerBand) - 1) << first;
    __syncwarp();
    return true;
  }

  const Problem& problem;
  const Window window;
  /// Of this lane's outputs.
  const bool areAllReached;
  /// A bit for each of this lane's outputs.
  unsigned long long untrusted = 0;
};

} // namespace matrix
} // namespace approxcc

#endif
