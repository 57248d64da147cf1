// A warp judges 32 x 32 finished sums, and hands them to the rest of the user's kernel. A lane has one column.
#ifndef APPROXCC_MATRIX_PACKED_SQUARE_H
#define APPROXCC_MATRIX_PACKED_SQUARE_H

#include "../offset.h"
#include "../redo.h"
#include "lines.h"

namespace approxcc {
namespace matrix {
namespace packed {

template <class Number> struct Column {
  __device__ __forceinline__ Number operator[](int row) const { return first[row * pitch]; }
  const Number* first;
  long long pitch;
  /// The rest of the square's rows were not computed.
  int rows;
};

/// Sums in fp64 are as good as the kernel's own.
struct TrustAll {
  __device__ __forceinline__ TrustAll(const Operands&, Point, const double*, Cancellation) {}
  __device__ __forceinline__ bool trustsAll(const double*) const { return true; }
  template <class Sum> __device__ __forceinline__ Sum ofTrusted(double made) const { return made; }
  template <class Sum> __device__ __forceinline__ bool take(int, double made, Sum& sum) const {
    return sum = made, true;
  }
};

/// The tests of the fused tile, with each line's own norm. All lanes call its members together.
class Scrutiny {
public:
  __device__ __forceinline__ Scrutiny(const Operands& operands, Point corner, const float* made,
                                      Cancellation rule)
      : row(factsOf(operands.panels[0], corner.batch, corner.row + laneIndex())),
        column(factsOf(operands.panels[1], corner.batch, corner.column)),
        areRowsAlike(!uniform(row.exponent != __shfl_sync(kAllLanes, row.exponent, 0))) {
    const float root = rootOf(static_cast<float>(operands.terms));
    const float share = rule.share / root;
    const int trustedBits = operands.isSplit ? Arithmetic<Precision::Split>::kTrustedBits
                                             : Arithmetic<Precision::Fp16>::kTrustedBits;
    // A subnormal value is off by at most 2^-25, and the other line's sizes add up to at most `root` times its norm.
    const float loss = root * powerOfTwo(trustedBits - 25);
    perRowNorm = (cancels(made, rule.judge, share) ? share * column.norm : 0) + (column.hasLoss ? loss : 0);
    if (column.norm == powerOfTwo(128)) perRowNorm = column.norm;
    ifRowHasLoss = loss * column.norm;
  }

  /// The usual case: the rows have one scale, and all sums pass the strictest row's test. Finite lines have finite sums.
  __device__ __forceinline__ bool trustsAll(const float* made) const {
    const float least = __uint_as_float(warpMaximum(sizeBits(row.norm))) * perRowNorm +
                        (uniform(row.hasLoss) ? ifRowHasLoss : 0);
    float smallest = fabsf(made[0]);
#pragma unroll
    for (int i = 1; i < 32; ++i) smallest = fminf(smallest, fabsf(made[i]));
    return areRowsAlike && !uniform(!(smallest >= least && least < powerOfTwo(128)));
  }
  template <class Sum> __device__ __forceinline__ Sum ofTrusted(float made) const {
    return Unscale::by(-row.exponent - column.exponent, 0).apply<Sum>(made);
  }

  /// False if the sum must be computed again.
  template <class Sum> __device__ __forceinline__ bool take(int i, float made, Sum& sum) const {
    const int exponent = -__shfl_sync(kAllLanes, row.exponent, i) - column.exponent;
    const float norm = __shfl_sync(kAllLanes, row.hasLoss ? -row.norm : row.norm, i);
    // An infinite norm gives infinity or NaN, and no sum is above those.
    const Unscale unscale = Unscale::by(exponent, fabsf(norm) * perRowNorm + (norm < 0 ? ifRowHasLoss : 0));
    sum = unscale.apply<Sum>(made);
    return unscale.trusts(made);
  }

private:
  static __device__ __forceinline__ Line factsOf(const Panel& panel, int batch, int line) {
    return panel.facts[static_cast<long long>(batch) * panel.paddedLines + line];
  }
  static __device__ __forceinline__ bool counts(const Line& line) {
    return line.norm > 0 && line.norm < powerOfTwo(128);
  }

  /// Undoes the lines' scales as far as they differ, so that large lines weigh as they do in a norm of the outputs.
  static __device__ __forceinline__ float weightOf(const Line& line) {
    constexpr int kAbove = 256;
    const int least = kAbove - static_cast<int>(warpMaximum(counts(line) ? kAbove - line.exponent : 0));
    return counts(line) ? powerOfTwo(::max(least - line.exponent, -126)) : 0;
  }

  __device__ __forceinline__ bool cancels(const float* made, Judge judge, float share) const {
    return warpSum(judge == Judge::Median ? votesOf(made, share) : excessOf(made, share)) < 0;
  }

  /// Of this lane's sums, those that are large enough less those that are not.
  __device__ __forceinline__ float votesOf(const float* made, float share) const {
    // No sum is above the NaN of a row that does not count.
    const float ofRow = counts(row) ? row.norm * share : __uint_as_float(~0u);
    float votes = -0.5f * __popc(__ballot_sync(kAllLanes, counts(row)));
#pragma unroll
    for (int i = 0; i < 32; ++i) votes += fabsf(made[i]) >= __shfl_sync(kAllLanes, ofRow, i) * column.norm;
    return counts(column) ? votes : 0;
  }

  /// By how much the squares of this lane's sums are above what they must be.
  __device__ __forceinline__ float excessOf(const float* made, float share) const {
    const float ofRow = weightOf(row), ofColumn = weightOf(column), norm = ofRow > 0 ? ofRow * row.norm : 0;
    float squares = 0;
    if (areRowsAlike && !uniform(row.norm == powerOfTwo(128))) {
#pragma unroll
      for (int i = 0; i < 32; ++i) squares = fmaf(made[i], made[i], squares);
    } else {
#pragma unroll
      for (int i = 0; i < 32; ++i) {
        const float weight = __shfl_sync(kAllLanes, ofRow, i);
        if (weight > 0) squares = fmaf(weight * made[i], weight * made[i], squares);
      }
    }
    const float least = warpSum(norm * norm) * (column.norm * share) * (column.norm * share);
    return ofColumn > 0 ? (squares - least) * ofColumn * ofColumn : 0;
  }

  const Line row, column;
  const bool areRowsAlike;
  float perRowNorm, ifRowHasLoss;
};

template <class Problem, class Judging, class Number, class Sink>
__device__ __forceinline__ bool offsetsCancel(const Problem&, const Judging&, Point, int, Column<Number>,
                                              Sink&, When<false>) {
  return false;
}

/// Samples the square's diagonal. Only the first `columns` lanes have outputs.
template <class Problem, class Number, class Sink>
__device__ __forceinline__ bool offsetsCancel(const Problem& problem, const Scrutiny& judge, Point corner,
                                              int columns, Column<Number> sums, Sink& sink, When<true>) {
  if (columns <= 0) return false;
  SumOf<Problem> sum;
  judge.take(laneIndex() % sums.rows, laneIndex() < columns ? sums[laneIndex() % sums.rows] : 0, sum);
  const int lane = laneIndex() % columns;
  return matrix::offsetCancels(
      problem, {corner.batch, corner.row + lane % sums.rows, corner.column - laneIndex() + lane, 0},
      __shfl_sync(kAllLanes, sum, lane), sink.cancellation.share);
}

/// `corner` is this lane's first output.
template <class Number, class Problem, class Sink>
__device__ __forceinline__ void finishSquare(const Problem& problem, const Operands& operands, Point corner,
                                             Column<Number> sums, Sink& sink) {
  constexpr int kAtOnce = 8;
  const bool hasColumn = corner.column < operands.panels[1].lines;
  Number made[32];
#pragma unroll
  for (int i = 0; i < 32; ++i) made[i] = hasColumn && i < sums.rows ? sums[i] : 0;
  const Either<sizeof(Number) == sizeof(double), TrustAll, Scrutiny> judge(operands, corner, made,
                                                                           sink.cancellation);
  const auto pointOf = [&](int i) { return Point{corner.batch, corner.row + i, corner.column, 0}; };
  const bool isAllRedone = packed::offsetsCancel(
      problem, judge, corner, operands.panels[1].lines - corner.column + laneIndex(), sums, sink,
      Either<sizeof(Number) == sizeof(double), When<false>, ChecksOffset<Problem, Sink>>());
  unsigned untrusted = isAllRedone && hasColumn ? ~0u >> (32 - sums.rows) : 0;
  int done = isAllRedone ? sums.rows : 0;
  if (judge.trustsAll(made)) {
#pragma unroll 1
    for (; done + kAtOnce <= sums.rows; done += kAtOnce) {
      Output<StoredOf<Problem>> results[kAtOnce];
      if (!hasColumn) continue;
#pragma unroll
      for (int i = 0; i < kAtOnce; ++i)
        problem.approxcc_finish(pointOf(done + i), judge.template ofTrusted<SumOf<Problem>>(made[i]),
                                results[i]);
#pragma unroll
      for (int i = 0; i < kAtOnce; ++i)
        if (results[i].isWritten) sink.take(pointOf(done + i), results[i]);
      // Registers cannot be indexed.
#pragma unroll
      for (int i = kAtOnce; i < 32; ++i) made[i - kAtOnce] = made[i];
    }
  }
#pragma unroll 1
  for (; done < sums.rows; ++done) {
    SumOf<Problem> sum;
    if (!judge.take(done, hasColumn ? sums[done] : 0, sum))
      untrusted |= static_cast<unsigned>(hasColumn) << done;
    else if (hasColumn)
      matrix::finishOutputs(problem, pointOf(done), sum, sink);
  }
  for (; uniform(untrusted != 0); untrusted &= untrusted - 1)
    matrix::redo(problem, pointOf(__ffs(static_cast<int>(untrusted)) - 1), untrusted != 0, sink);
}

} // namespace packed
} // namespace matrix
} // namespace approxcc

#endif
