// A block's loop over the terms, where tests of terms part the operands' fours, as a triangle does. Each thread copies its own elements into a
// ring, several steps ahead, so no barrier guards that. It rounds one step while the one before is multiplied.
#ifndef APPROXCC_MATRIX_STREAM_H
#define APPROXCC_MATRIX_STREAM_H

#include "reduction.h"

namespace approxcc {
namespace matrix {

template <class Problem, class Tile, Precision Rounding, class Sink>
class Stream : Reduction<Problem, Tile, FastestArithmetic<Rounding, Tile>, Sink, Loads::Copies> {
  using Math = FastestArithmetic<Rounding, Tile>;
  using Base = Reduction<Problem, Tile, Math, Sink, Loads::Copies>;
  using Layout = Ring<Problem, Rounding, Tile>;
  using Number = typename Math::Number;
  using Base::left;
  using Base::right;
  using Base::terms;
  static constexpr bool kHasSpare = Layout::kSpareBytes != 0;
  static_assert(!kHasSpare ||
                    Layout::kSpareBytes >= Base::kTileBytes + (Math::kIsInGroups ? kSwizzleBytes : 0),
                "the spare must hold both operands");

public:
  using Base::kIsPacked;
  using Base::kTileBytes;

  __device__ __forceinline__ Stream(const Problem& problem, Window window, bool isWhole, Terms terms,
                                    void* tiles, Notes<Problem, Tile>& notes, Sink& sink)
      : Base(problem, window, isWhole, terms, tiles, notes, sink), stages(window.stages),
        common(notes.coverage.commonTerms().within(terms)) {}

  __device__ __forceinline__ bool canLoad() const { return stages != 0 && Base::canLoad(); }

  /// It ends in a barrier, after which no warp reads the operands' tiles.
  __device__ __forceinline__ Reduced addTo(Sums<Tile, Math>& sums) {
#pragma unroll 1
    for (int ahead = 0; ahead < stages; ++ahead) {
      if (Base::kTestsTerms && ahead > 0) __syncthreads();
      copy(ahead, terms.begin + 1ll * ahead * Tile::kDepth);
    }
    if (Base::kTestsTerms) __syncthreads();
    awaitCopiesBut(stages - 1);
    receive();
    if (Base::kScales) Base::lowerScales();
    publish(sums, terms.begin);
#pragma unroll 1
    for (int term = terms.begin + Tile::kDepth; term < terms.end; term += Tile::kDepth) {
      awaitCopiesBut(stages - 1);
      Base::multiply(sums);
      receive();
      if (kHasSpare)
        Base::swapTiles(spare);
      else
        __syncthreads();
      publish(sums, term);
      if (sums.mustSetAside(static_cast<unsigned>(term - terms.begin))) sums.setAside();
    }
    Base::multiply(sums);
    sums.takeBack();
    return Base::conclude();
  }

private:
  static __device__ __forceinline__ unsigned char* stageAt(int place) {
    return dynamicShared() + Layout::kSpareBytes + place * Layout::kStageBytes;
  }

  __device__ __forceinline__ void receive() {
    left.receive(stageAt(oldest)), right.receive(stageAt(oldest) + Layout::kLeftBytes);
    left.unpack(), right.unpack();
  }

  /// Rounds the step from `term`, and gives its place in the ring to a later one.
  __device__ __forceinline__ void publish(Sums<Tile, Math>& sums, int term) {
    const float2 squares = Base::watchAndPut();
    copy(oldest, term + 1ll * stages * Tile::kDepth);
    oldest = oldest + 1 == stages ? 0 : oldest + 1;
    Base::publish(sums, squares);
  }

  __device__ __forceinline__ void copy(int place, long long first) {
    const int term = static_cast<int>(first);
    const unsigned ofLeft = sharedAddress(stageAt(place)), ofRight = ofLeft + Layout::kLeftBytes;
    const bool takesAllTerms = first >= common.begin && first + Tile::kDepth <= common.end;
    if (takesAllTerms && Base::isWhole) {
      left.copyAll(ofLeft, term), right.copyAll(ofRight, term);
    } else if (first < terms.end) {
      typename Base::Wanted wanted = {left.live, right.live};
      if (!takesAllTerms) wanted = Base::wantedFrom(term);
      left.copy(ofLeft, term, wanted.left), right.copy(ofRight, term, wanted.right);
    }
    endCopies();
  }

  const int stages;
  const Terms common;
  int oldest = 0;
  Number* spare = reinterpret_cast<Number*>(Math::kIsInGroups ? swizzledShared() : dynamicShared());
};

} // namespace matrix
} // namespace approxcc

#endif
