// What one block of the tiled kernel does.
#ifndef APPROXCC_MATRIX_BLOCK_H
#define APPROXCC_MATRIX_BLOCK_H

#include "epilogue.h"
#include "stage.h"

namespace approxcc {
namespace matrix {

template <class Problem, class Tile, class Math, class Sink> class Block {
  using LeftStage = Stage<Problem, Left, Tile, Math, false>;
  using RightStage = Stage<Problem, Right, Tile, Math, false>;
  using PackedLeft = Stage<Problem, Left, Tile, Math, LeftStage::kMayPack>;
  using PackedRight = Stage<Problem, Right, Tile, Math, RightStage::kMayPack>;
  using Finish = Epilogue<Problem, Tile, Math>;
  using Number = typename Math::Number;

  /// Doubles can leave the range of any of the precisions.
  static constexpr bool kScales = Math::kIsNarrow || sizeof(SumOf<Problem>) == sizeof(double) ||
                                  LeftStage::kReadsDoubles || RightStage::kReadsDoubles;
  static constexpr bool kTestsTerms = LeftStage::kTestsTerms || RightStage::kTestsTerms;
  static constexpr bool kMayPack =
      (LeftStage::kMayPack || RightStage::kMayPack) && !kTestsTerms && !Sink::kMeasures;
  template <class Single, class Packed>
  static constexpr int kBytes =
      Math::kParts * (Single::kSize > Packed::kSize ? Single::kSize : Packed::kSize) * sizeof(Number);
  static constexpr int kLeftBytes = kBytes<LeftStage, PackedLeft>;
  static constexpr int kOperandBytes = kLeftBytes + kBytes<RightStage, PackedRight>;
  static constexpr int kResultBytes = Tile::kWarps * Finish::kFloatsPerWarp * sizeof(float);

public:
  struct Shared {
    /// The operands' tiles, and later the sums on their way out.
    alignas(32) unsigned char tiles[kOperandBytes > kResultBytes ? kOperandBytes : kResultBytes];
    Coverage<Problem, Tile> coverage;
    unsigned largest[2][Tile::kWarps];
  };

  static __device__ __forceinline__ void run(const Problem& problem, Window window, Shared& shared,
                                             Sink& sink) {
    shared.coverage.start(problem, window);
    Block block(problem, window, shared, sink);
    const Unscale unscale = block.addAllTerms();
    float* const bands = reinterpret_cast<float*>(shared.tiles);
    Finish(problem, window, block.isWhole)
        .run(block.sums, unscale, bands + warpIndex() * Finish::kFloatsPerWarp, sink);
  }

private:
  __device__ __forceinline__ Block(const Problem& problem, Window window, Shared& shared, Sink& sink)
      : problem(problem), window(window), shared(shared), sink(sink) {}

  __device__ __forceinline__ Unscale addAllTerms() {
    Coverage<Problem, Tile>& coverage = shared.coverage;
    const int line = static_cast<int>(threadIdx.x);
    const bool hasRow = coverage.template isLive<Left>(problem, window, line % Tile::kRows);
    const bool hasColumn = coverage.template isLive<Right>(problem, window, line % Tile::kColumns);
    isWhole = allInBlock(hasRow && hasColumn);
    if (!isWhole && (!anyInBlock(hasRow) || !anyInBlock(hasColumn))) return Unscale();
    const Terms ofRows = coverage.template termsOf<Left>(problem, window, Tile::kRows);
    const Terms terms = ofRows.within(coverage.template termsOf<Right>(problem, window, Tile::kColumns));
    if (terms.begin >= terms.end) return Unscale();

    sink.noteTerms(terms.end - terms.begin);
    const int rest = isWhole ? addPacked(terms, When<kMayPack>()) : terms.begin;
    if (rest < terms.end) addSingly({rest, terms.end});
    return unscale(terms);
  }

  __device__ __forceinline__ int addPacked(Terms terms, When<false>) { return terms.begin; }

  /// The whole steps of a whole tile, with four elements to a load. Returns the first term that is left.
  __device__ __forceinline__ int addPacked(Terms terms, When<true>) {
    terms.end -= (terms.end - terms.begin) % Tile::kDepth;
    PackedLeft left(problem, window);
    PackedRight right(problem, window);
    if (terms.begin == terms.end || !allInBlock(left.canLoad(terms.begin) && right.canLoad(terms.begin)))
      return terms.begin;
    addSteps(left, right, terms, [&](int term) {
      left.fetchAll(term, sink);
      right.fetchAll(term, sink);
    });
    return terms.end;
  }

  __device__ __forceinline__ void addSingly(Terms terms) {
    Coverage<Problem, Tile>& coverage = shared.coverage;
    LeftStage left(problem, window);
    RightStage right(problem, window);
    const unsigned liveLeft = left.live(coverage), liveRight = right.live(coverage);
    addSteps(left, right, terms, [&](int term) {
      unsigned ofLeft = left.wanted(liveLeft, term, terms.end),
               ofRight = right.wanted(liveRight, term, terms.end);
      // An operand is read only at terms that some line of the other one takes.
      if (LeftStage::kTestsTerms) coverage.template announce<Left>(LeftStage::termsIn(ofLeft));
      if (RightStage::kTestsTerms) coverage.template announce<Right>(RightStage::termsIn(ofRight));
      if (kTestsTerms) __syncthreads();
      if (LeftStage::kTestsTerms) ofRight &= RightStage::elementsAt(coverage.template takenTerms<Left>());
      if (RightStage::kTestsTerms) ofLeft &= LeftStage::elementsAt(coverage.template takenTerms<Right>());
      left.fetch(term, ofLeft, sink);
      right.fetch(term, ofRight, sink);
    });
  }

  /// The next step's loads are in flight while this step's products are made.
  template <class OfLeft, class OfRight, class Fetch>
  __device__ __forceinline__ void addSteps(OfLeft& left, OfRight& right, Terms terms, Fetch fetch) {
    Number* const leftTile = reinterpret_cast<Number*>(shared.tiles);
    Number* const rightTile = reinterpret_cast<Number*>(shared.tiles + kLeftBytes);
#pragma unroll 1
    for (int next = terms.begin;; next += Tile::kDepth) {
      if (next < terms.end) fetch(next);
      if (next > terms.begin) sums.template add<OfLeft, OfRight>(leftTile, rightTile);
      if (next >= terms.end) return;
      left.unpack();
      right.unpack();
      fitScalesAndWait(left, right);
      left.put(leftTile, kScales ? leftScale.factor : 1);
      right.put(rightTile, kScales ? rightScale.factor : 1);
      __syncthreads();
    }
  }

  /// The barrier that ends the last step's products also tells whether any value of this step would overflow.
  template <class OfLeft, class OfRight>
  __device__ __forceinline__ void fitScalesAndWait(const OfLeft& left, const OfRight& right) {
    if (!kScales) return __syncthreads();
    const float ofLeft = leftScale.watch(left.held), ofRight = rightScale.watch(right.held);
    if (!anyInBlock(leftScale.overflows(ofLeft) || rightScale.overflows(ofRight))) return;
    // Magnitudes are ordered as their bits are.
    const unsigned ofWarp[] = {warpMaximum(__float_as_uint(ofLeft)), warpMaximum(__float_as_uint(ofRight))};
    if (laneIndex() == 0)
      shared.largest[0][warpIndex()] = ofWarp[0], shared.largest[1][warpIndex()] = ofWarp[1];
    __syncthreads();
    const int warp = laneIndex() % Tile::kWarps;
    sums.multiplyBy(leftScale.lower(__uint_as_float(warpMaximum(shared.largest[0][warp]))) *
                    rightScale.lower(__uint_as_float(warpMaximum(shared.largest[1][warp]))));
  }

  /// Also waits until no warp reads the operands' tiles.
  __device__ __forceinline__ Unscale unscale(Terms terms) const {
    if (!kScales) return __syncthreads(), Unscale();
    const bool hasLoss = __syncthreads_or(leftScale.hasLostDigits() || rightScale.hasLostDigits());
    const int exponent = -exponentOf(leftScale.factor) - exponentOf(rightScale.factor);
    const float loss = sqrtf(static_cast<float>(terms.end - terms.begin)) * kLossPerTerm;
    return {powerOfTwo(exponent / 2), powerOfTwo(exponent - exponent / 2),
            hasLoss ? loss * powerOfTwo(Math::kTrustedBits) : 0};
  }

  const Problem& problem;
  const Window window;
  Shared& shared;
  Sink& sink;
  /// Each row and each column of the tile gets to the reduction.
  bool isWhole = false;
  Scale leftScale, rightScale;
  Sums<Tile, Math> sums;
};

} // namespace matrix
} // namespace approxcc

#endif
