// Scales for fp16. A sample gives each batch a power of two, so that most operands are read once. A line that this does not
// suit gets its own, and is packed again.
#ifndef APPROXCC_MATRIX_PACKED_LINES_H
#define APPROXCC_MATRIX_PACKED_LINES_H

#include "../scale.h"
#include "../slices.h"
#include "../warp.h"
#include "layout.h"

namespace approxcc {
namespace matrix {
namespace packed {

/// A scaled line's largest value lies between these powers of two.
constexpr int kLeastTop = 4, kMostTop = 15;
/// Beyond these, a value may stand for a double that no float holds, or a line's squares may leave a float's range.
constexpr int kLeastExponent = -90, kMostExponent = 110, kMostFromBatch = 50;

__device__ __forceinline__ unsigned sizeBits(float value) { return __float_as_uint(fabsf(value)); }
__device__ __forceinline__ int exponentOfBits(unsigned size) { return exponentOf(__uint_as_float(size)); }
__device__ __forceinline__ bool canScale(int exponent) {
  return exponent >= kLeastExponent && exponent <= kMostExponent;
}

__device__ __forceinline__ void add(Piece& piece, const Piece& more) {
  piece = {::umax(piece.largest, more.largest), piece.squares + more.squares, piece.hasLoss || more.hasLoss};
}

/// One thread's share of a piece. Doubling a float's bits drops its sign.
class Tracker {
public:
  __device__ __forceinline__ void add(float value, float scaled) {
    const unsigned doubled = __float_as_uint(value) * 2;
    largest = ::umax(largest, doubled), belowSmallest = ::umin(belowSmallest, doubled - 1);
    squares = fmaf(scaled, scaled, squares);
  }

  __device__ __forceinline__ Piece pieceAt(int exponent) const {
    return {largest / 2, squares,
            belowSmallest / 2 + 1 < __float_as_uint(kSmallestNormalHalf * powerOfTwo(-exponent))};
  }

private:
  /// Zero wraps round, and so is never the smallest.
  unsigned largest = 0, belowSmallest = ~0u;
  float squares = 0;
};

__device__ __forceinline__ Piece ofWarp(const Piece& piece) {
  return {warpMaximum(piece.largest), warpSum(piece.squares), uniform(piece.hasLoss)};
}

/// A barrier. The original launch reads an operand only if the other one has a line that gets to the reduction.
template <class Side, class Problem>
__device__ __forceinline__ bool isRead(const Problem& problem, const Operands& operands, int batch) {
  using Other = typename Side::Other;
  const int lines = operands.panels[Other::kIndex].lines;
  for (int first = 0; first < lines; first += kPackingThreads) {
    const int line = first + static_cast<int>(threadIdx.x);
    if (anyInBlock(line < lines && problem.approxcc_reaches(Other(), Other::at(batch, line, 0)))) return true;
  }
  return false;
}

template <class Side, class Problem>
__device__ __forceinline__ void sampleBatch(const Problem& problem, const Operands& operands, int batch) {
  const Panel& panel = operands.panels[Side::kIndex];
  __shared__ unsigned largest;
  if (threadIdx.x == 0) largest = 0;
  const Point at = Side::at(batch, __umulhi(threadIdx.x * 0x9e3779b9u, panel.lines),
                            operands.firstTerm + __umulhi(threadIdx.x * 0x6a09e667u, operands.terms));
  if (packed::isRead<Side>(problem, operands, batch) && problem.approxcc_reaches(Side(), at)) {
    const unsigned size = sizeBits(matrix::narrowed(matrix::loaded(problem.approxcc_operand(Side(), at))));
    if (canScale(exponentOfBits(size))) atomicMax(&largest, size);
  }
  __syncthreads();
  if (threadIdx.x == 0)
    panel.exponents[batch] = largest == 0 ? 0 : kScaledExponent - 1 - exponentOfBits(largest);
}

__device__ __forceinline__ Line lineOf(const Piece& whole, int ofBatch) {
  const int top = exponentOfBits(whole.largest), scaledTop = top + ofBatch;
  if (whole.largest == 0) return {ofBatch, 0, false};
  if (!canScale(top) || ::abs(scaledTop) > kMostFromBatch) return {ofBatch, powerOfTwo(128), false};
  const int change = scaledTop >= kLeastTop && scaledTop < kMostTop ? 0 : kScaledExponent - scaledTop;
  return {ofBatch + change, rootOf(whole.squares) * powerOfTwo(change), whole.hasLoss || change < 0};
}

/// By one warp. `line` counts through the batches.
__device__ __forceinline__ void surveyLine(const Panel& panel, long long line, unsigned* hasOutlier) {
  Piece whole = {};
  for (int i = laneIndex(); i < panel.piecesOfLine; i += 32)
    add(whole, panel.pieces[line * panel.piecesOfLine + i]);
  const int ofBatch = panel.exponents[line / panel.paddedLines];
  const Line facts = lineOf(ofWarp(whole), ofBatch);
  if (laneIndex() != 0) return;
  panel.facts[line] = facts;
  if (facts.exponent != ofBatch) atomicOr(hasOutlier, 1);
}

} // namespace packed
} // namespace matrix
} // namespace approxcc

#endif
