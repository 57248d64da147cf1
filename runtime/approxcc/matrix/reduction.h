// A block's loop over the terms.
#ifndef APPROXCC_MATRIX_REDUCTION_H
#define APPROXCC_MATRIX_REDUCTION_H

#include "stage.h"
#include "sums.h"

namespace approxcc {
namespace matrix {

/// What the loop keeps in shared memory, beside the operands' tiles.
template <class Problem, class Tile> struct Notes {
  Coverage<Problem, Tile> coverage;
  unsigned largest[2][Tile::kWarps];
};

template <class Problem, class Tile, class Math, class Sink, bool MayPack> class Reduction {
  using LeftStage = Stage<Problem, Left, Tile, Math, MayPack>;
  using RightStage = Stage<Problem, Right, Tile, Math, MayPack>;
  using Number = typename Math::Number;

  /// Doubles can leave the range of any of the precisions.
  static constexpr bool kScales = Math::kIsNarrow || sizeof(SumOf<Problem>) == sizeof(double) ||
                                  LeftStage::kReadsDoubles || RightStage::kReadsDoubles;
  static constexpr bool kLeftTests = OperandOf<Problem, Left>::kTestsTerms;
  static constexpr bool kRightTests = OperandOf<Problem, Right>::kTestsTerms;

public:
  static constexpr bool kIsPacked = LeftStage::kIsPacked || RightStage::kIsPacked;
  static constexpr int kTileBytes = Math::kParts * (LeftStage::kSize + RightStage::kSize) * sizeof(Number);

  __device__ __forceinline__ Reduction(const Problem& problem, Window window, bool isWhole, Terms terms,
                                       void* tiles, Notes<Problem, Tile>& notes, Sink& sink)
      : isWhole(isWhole), terms(terms), leftTile(static_cast<Number*>(tiles)),
        rightTile(leftTile + Math::kParts * LeftStage::kSize), notes(notes), sink(sink),
        left(problem, window, notes.coverage, isWhole), right(problem, window, notes.coverage, isWhole) {}

  /// Whether the operands' layout suits packed loads.
  __device__ __forceinline__ bool canLoad() const {
    const bool hasWholeFours = (terms.end - terms.begin) % 4 == 0;
    if (!hasWholeFours && (LeftStage::kPacksTerms || RightStage::kPacksTerms)) return false;
    const bool canLeft = left.canLoad(terms.begin), canRight = right.canLoad(terms.begin);
    return allInBlock(canLeft && canRight);
  }

  /// The next step's loads are in flight while this step's products are made. It ends in a barrier, after which no
  /// warp reads the operands' tiles.
  __device__ __forceinline__ Unscale addTo(Sums<Tile, Math>& sums) {
    left.clear(), right.clear();
    fetch(terms.begin);
#pragma unroll 1
    for (int term = terms.begin;; term += Tile::kDepth) {
      handOver(sums, term == terms.begin);
      if (term + Tile::kDepth >= terms.end) break;
      fetch(term + Tile::kDepth);
      sums.template add<LeftStage, RightStage>(leftTile, rightTile);
      if (sums.mustSetAside(static_cast<unsigned>(term + Tile::kDepth - terms.begin))) sums.setAside();
    }
    sums.template add<LeftStage, RightStage>(leftTile, rightTile);
    sums.takeBack();
    return unscale();
  }

private:
  /// Elements in dead lines are never loaded, and so stay zero.
  __device__ __forceinline__ void fetch(int term) {
    const bool takesAllTerms = !kLeftTests && !kRightTests && term + Tile::kDepth <= terms.end;
    if (kIsPacked && takesAllTerms && isWhole) return left.fetchAll(term), right.fetchAll(term);
    Wanted wanted = {left.live, right.live};
    if (!takesAllTerms) left.clear(), right.clear(), wanted = wantedFrom(term);
    left.fetch(term, wanted.left, sink), right.fetch(term, wanted.right, sink);
  }

  struct Wanted {
    unsigned left, right;
  };

  /// An operand is read only at terms that some line of the other one takes.
  __device__ __forceinline__ Wanted wantedFrom(int term) {
    using OfLeft = typename LeftStage::Places;
    using OfRight = typename RightStage::Places;
    Coverage<Problem, Tile>& coverage = notes.coverage;
    Wanted wanted = {left.wanted(term, terms.end), right.wanted(term, terms.end)};
    if (kLeftTests) coverage.template announce<Left>(OfLeft::termsOf(wanted.left));
    if (kRightTests) coverage.template announce<Right>(OfRight::termsOf(wanted.right));
    if (kLeftTests || kRightTests) __syncthreads();
    if (kLeftTests) wanted.right &= OfRight::at(coverage.template takenTerms<Left>());
    if (kRightTests) wanted.left &= OfLeft::at(coverage.template takenTerms<Right>());
    return wanted;
  }

  /// Moves a step to shared memory. The barrier that ends the last step's products also tells whether a value overflows.
  __device__ __forceinline__ void handOver(Sums<Tile, Math>& sums, bool isFirst) {
    left.unpack(), right.unpack();
    const float ofLeft = leftScale.watch(left.held), ofRight = rightScale.watch(right.held);
    if (kScales) {
      if (isFirst || anyInBlock(leftScale.overflows(ofLeft) || rightScale.overflows(ofRight)))
        lowerScales(ofLeft, ofRight, sums);
    } else {
      largest = fmaxf(largest, fmaxf(ofLeft, ofRight));
      __syncthreads();
    }
    left.put(leftTile, kScales ? leftScale.factor : 1);
    right.put(rightTile, kScales ? rightScale.factor : 1);
    __syncthreads();
  }

  /// Takes this thread's largest magnitudes, and gives the block's.
  __device__ __forceinline__ float2 largestInBlock(float ofLeft, float ofRight) const {
    // Magnitudes are ordered as their bits are. A NaN must not hide the other threads' values.
    const unsigned ofWarp[] = {warpMaximum(__float_as_uint(fmaxf(ofLeft, 0))),
                               warpMaximum(__float_as_uint(fmaxf(ofRight, 0)))};
    if (laneIndex() == 0)
      notes.largest[0][warpIndex()] = ofWarp[0], notes.largest[1][warpIndex()] = ofWarp[1];
    __syncthreads();
    const int warp = laneIndex() % Tile::kWarps;
    return {__uint_as_float(warpMaximum(notes.largest[0][warp])),
            __uint_as_float(warpMaximum(notes.largest[1][warp]))};
  }

  __device__ __forceinline__ void lowerScales(float ofLeft, float ofRight, Sums<Tile, Math>& sums) {
    const float2 ofBlock = largestInBlock(ofLeft, ofRight);
    sums.multiplyBy(leftScale.lower(ofBlock.x) * rightScale.lower(ofBlock.y));
  }

  /// Without a scale, only subnormal values lose digits.
  __device__ __forceinline__ Unscale withoutScale() const {
    if (!anyInBlock(leftScale.hasSubnormal() || rightScale.hasSubnormal())) return Unscale();
    const float perTerm =
        largestInBlock(largest, 0).x * powerOfTwo(kSubnormalLossExponent + Math::kTrustedBits);
    return {1, 1, sqrtf(static_cast<float>(terms.end - terms.begin)) * perTerm};
  }

  __device__ __forceinline__ Unscale unscale() const {
    if (!kScales) return withoutScale();
    const bool hasLoss = __syncthreads_or(leftScale.hasLostDigits() || rightScale.hasLostDigits());
    const int exponent = -exponentOf(leftScale.factor) - exponentOf(rightScale.factor);
    const float loss = sqrtf(static_cast<float>(terms.end - terms.begin)) * kLossPerTerm;
    return {powerOfTwo(exponent / 2), powerOfTwo(exponent - exponent / 2),
            hasLoss ? loss * powerOfTwo(Math::kTrustedBits) : 0};
  }

  const bool isWhole;
  const Terms terms;
  Number *const leftTile, *const rightTile;
  Notes<Problem, Tile>& notes;
  Sink& sink;
  LeftStage left;
  RightStage right;
  Scale leftScale, rightScale;
  /// Of both operands, if they are not scaled.
  float largest = 0;
};

} // namespace matrix
} // namespace approxcc

#endif
