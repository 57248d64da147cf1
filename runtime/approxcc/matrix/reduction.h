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
  BlockSum<Tile::kWarps> squares[2], votes;
};

/// What the loop found out, beside the sums.
struct Reduced {
  Unscale unscale;
  /// The product of the two scaled operands' Euclidean norms over the tile.
  float norms = 0;
};

template <class Problem, class Tile, class Math, class Sink, Loads Way> class Reduction {
protected:
  using LeftStage = Stage<Problem, Left, Tile, Math, Way>;
  using RightStage = Stage<Problem, Right, Tile, Math, Way>;
  using Number = typename Math::Number;

  static constexpr bool kCopiesBits = LeftStage::kCopiesBits;
  /// Doubles can leave the range of any of the precisions.
  static constexpr bool kScales = (Math::kIsNarrow && !kCopiesBits) ||
                                  sizeof(SumOf<Problem>) == sizeof(double) || LeftStage::kReadsDoubles ||
                                  RightStage::kReadsDoubles;
  static constexpr bool kLeftTests = OperandOf<Problem, Left>::kTestsTerms;
  static constexpr bool kRightTests = OperandOf<Problem, Right>::kTestsTerms;
  static constexpr bool kTestsTerms = kLeftTests || kRightTests;

public:
  static constexpr bool kIsPacked = LeftStage::kIsPacked || RightStage::kIsPacked;
  static constexpr int kTileBytes = Math::kParts * (LeftStage::kSize + RightStage::kSize) * sizeof(Number);

  __device__ __forceinline__ Reduction(const Problem& problem, Window window, bool isWhole, Terms terms,
                                       void* tiles, Notes<Problem, Tile>& notes, Sink& sink)
      : isWhole(isWhole), terms(terms), tiles(static_cast<Number*>(tiles)), notes(notes), sink(sink),
        left(problem, window, notes.coverage, isWhole), right(problem, window, notes.coverage, isWhole) {}

  /// Whether the operands' layout suits packed loads.
  __device__ __forceinline__ bool canLoad() const {
    const bool hasWholeFours = (terms.end - terms.begin) % 4 == 0;
    if (!hasWholeFours && (LeftStage::kNeedsWholeFoursOfTerms || RightStage::kNeedsWholeFoursOfTerms))
      return false;
    const bool canLeft = left.canLoad(terms.begin), canRight = right.canLoad(terms.begin);
    return allInBlock(canLeft && canRight);
  }

  /// The next step's loads are in flight while this step's products are made. It ends in a barrier, after which no
  /// warp reads the operands' tiles.
  __device__ __forceinline__ Reduced addTo(Sums<Tile, Math>& sums) {
    left.clear(), right.clear();
    fetch(terms.begin);
    left.unpack(), right.unpack();
    if (kScales) lowerScales();
#pragma unroll 1
    for (int term = terms.begin;; term += Tile::kDepth) {
      watch();
      __syncthreads();
      publish(sums, put());
      if (term + Tile::kDepth >= terms.end) break;
      fetch(term + Tile::kDepth);
      multiply(sums);
      if (sums.mustSetAside(static_cast<unsigned>(term + Tile::kDepth - terms.begin))) sums.setAside();
      left.unpack(), right.unpack();
    }
    multiply(sums);
    sums.takeBack();
    return conclude();
  }

protected:
  /// Elements in dead lines are never loaded, and so stay zero.
  __device__ __forceinline__ void fetch(int term) {
    const bool takesAllTerms = !kTestsTerms && term + Tile::kDepth <= terms.end;
    // Without a test for each, the elements of a computed operand share their loads.
    constexpr bool kSkipsTests = kIsPacked || (!FormOf<Problem>::kIsPlain && !Sink::kMeasures);
    if (kSkipsTests && takesAllTerms && isWhole) return left.fetchAll(term), right.fetchAll(term);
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
    if (kTestsTerms) __syncthreads();
    if (kLeftTests) wanted.right &= OfRight::at(coverage.template takenTerms<Left>());
    if (kRightTests) wanted.left &= OfLeft::at(coverage.template takenTerms<Right>());
    return wanted;
  }

  __device__ __forceinline__ Number* rightTile() const { return tiles + Math::kParts * LeftStage::kSize; }

  __device__ __forceinline__ void multiply(Sums<Tile, Math>& sums) const {
    sums.template add<LeftStage, RightStage>(tiles, rightTile());
  }

  __device__ __forceinline__ void swapTiles(Number*& spare) {
    Number* const used = tiles;
    tiles = spare, spare = used;
  }

  __device__ __forceinline__ float2 watchAndPut() {
    watch();
    return put();
  }

  __device__ __forceinline__ void watch() {
    if (!kCopiesBits) leftScale.watch(left.held), rightScale.watch(right.held);
  }

  /// The barrier that starts a step's products also tells whether a value may have overflowed, and then the step is put again.
  __device__ __forceinline__ void publish(Sums<Tile, Math>& sums, float2 squares) {
    if (!kScales) {
      __syncthreads();
    } else if (anyInBlock(Scale::mayOverflow(fmaxf(squares.x, squares.y)))) {
      sums.multiplyBy(lowerScales());
      squares = put();
      __syncthreads();
    }
    leftScale.addSquares(squares.x), rightScale.addSquares(squares.y);
  }

  /// Moves a step to shared memory. Returns the sums of this thread's squares.
  __device__ __forceinline__ float2 put() const {
    const float2 squares = {left.put(tiles, kScales ? leftScale.factor : 1),
                            right.put(rightTile(), kScales ? rightScale.factor : 1)};
    if (Math::kIsInGroups) showToWarpgroups();
    return squares;
  }

  /// A barrier. Returns what the sums so far must be multiplied by.
  __device__ __forceinline__ float lowerScales() {
    // Magnitudes are ordered as their bits are.
    const unsigned ofWarp[] = {warpMaximum(__float_as_uint(left.largest())),
                               warpMaximum(__float_as_uint(right.largest()))};
    if (laneIndex() == 0)
      notes.largest[0][warpIndex()] = ofWarp[0], notes.largest[1][warpIndex()] = ofWarp[1];
    __syncthreads();
    const int warp = laneIndex() % Tile::kWarps;
    const float ofLeft = __uint_as_float(warpMaximum(notes.largest[0][warp]));
    const float ofRight = __uint_as_float(warpMaximum(notes.largest[1][warp]));
    return leftScale.lower(ofLeft) * rightScale.lower(ofRight);
  }

  __device__ __forceinline__ Reduced conclude() const {
    // Only zeros may leave no trace.
    const float trace = powerOfTwo(-126);
    notes.squares[0].put(leftScale.squares + (leftScale.hasOnlyZeros() ? 0 : trace));
    notes.squares[1].put(rightScale.squares + (rightScale.hasOnlyZeros() ? 0 : trace));
    const bool hasLoss = __syncthreads_or(kScales ? leftScale.hasLostDigits() || rightScale.hasLostDigits()
                                                  : leftScale.hasSubnormal() || rightScale.hasSubnormal());
    const float ofLeft = rootOf(notes.squares[0].total()), ofRight = rootOf(notes.squares[1].total());
    const float lossFactor =
        hasLoss ? rootOf(static_cast<float>(terms.end - terms.begin)) * powerOfTwo(Math::kTrustedBits) : 0;
    return {kScales ? withScale(lossFactor) : withoutScale(lossFactor, ofLeft, ofRight), ofLeft * ofRight};
  }

  __device__ __forceinline__ Unscale withScale(float lossFactor) const {
    return Unscale::by(-exponentOf(leftScale.factor) - exponentOf(rightScale.factor),
                       lossFactor * kLossPerTerm);
  }

  /// Without a scale, only subnormal values lose digits. But the squares may leave a float's range, and then nothing tells
  /// whether sums cancel.
  static __device__ __forceinline__ Unscale withoutScale(float lossFactor, float leftNorm, float rightNorm) {
    const float smaller = fminf(leftNorm, rightNorm), larger = fmaxf(leftNorm, rightNorm);
    const float infinity = powerOfTwo(128);
    if (larger == infinity || (smaller > 0 && smaller < powerOfTwo(kSmallestNormExponent)))
      return {1, 1, infinity};
    return {1, 1,
            lossFactor * powerOfTwo(kSubnormalLossExponent / 2) *
                (larger * powerOfTwo(kSubnormalLossExponent / 2))};
  }

  const bool isWhole;
  const Terms terms;
  /// The left operand's, and then the right one's.
  Number* tiles;
  Notes<Problem, Tile>& notes;
  Sink& sink;
  LeftStage left;
  RightStage right;
  Scale leftScale, rightScale;
};

} // namespace matrix
} // namespace approxcc

#endif
