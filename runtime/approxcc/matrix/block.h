// What one block of the tiled kernel does.
#ifndef APPROXCC_MATRIX_BLOCK_H
#define APPROXCC_MATRIX_BLOCK_H

#include "cancellation.h"
#include "distance.h"
#include "epilogue.h"
#include "parts.h"
#include "stream.h"

namespace approxcc {
namespace matrix {

template <class Problem, class Tile, Precision Rounding, class Sink> class ProductBlock {
  using Math = FastestArithmetic<Rounding, Tile>;
  using Single = Reduction<Problem, Tile, Math, Sink, Loads::Singles>;
  using Packed =
      Either<Ring<Problem, Rounding, Tile>::kSuits && hasRoomForRing(__CUDA_ARCH__ / 10),
             Stream<Problem, Tile, Rounding, Sink>, Reduction<Problem, Tile, Math, Sink, Loads::Fours>>;
  using Finish = Epilogue<Problem, Tile, Math>;

  static constexpr int kOperandBytes =
      Single::kTileBytes > Packed::kTileBytes ? Single::kTileBytes : Packed::kTileBytes;

public:
  struct Shared {
    /// The operands' tiles, and later the sums on their way out.
    alignas(Math::kIsInGroups
                ? kSwizzleBytes
                : 32) unsigned char tiles[kOperandBytes > Finish::kBytes ? kOperandBytes : Finish::kBytes];
    Notes<Problem, Tile> notes;
  };

  static __device__ __forceinline__ void run(const Problem& problem, Window window, const Parts& parts,
                                             Shared& shared, Sink& sink) {
    const bool isWhole = shared.notes.coverage.start(problem, window);
    typename Sums<Tile, Math>::Totals totals;
    ProductBlock block(problem, window, isWhole, shared, sink, totals);
    const bool hasSums = isWhole || shared.notes.coverage.hasLiveLines();
    const Unscale unscale = hasSums ? block.addTerms(parts) : Unscale();
    if (isPart(parts)) return;
    Finish finish(problem, window, shared.notes.coverage);
    if (hasSums)
      finish.run(block.sums, unscale, Finish::bandIn(shared.tiles), sink);
    else
      finish.runWithoutSums(sink);
  }

private:
  __device__ __forceinline__ ProductBlock(const Problem& problem, Window window, bool isWhole, Shared& shared,
                                          Sink& sink, typename Sums<Tile, Math>::Totals& totals)
      : problem(problem), window(window), isWhole(isWhole), shared(shared), sink(sink), sums(totals) {}

  static __device__ __forceinline__ bool isPart(const Parts& parts) {
    return Tile::kSplits && parts.count > 1 && !parts.areGathered;
  }

  __device__ __forceinline__ Unscale addTerms(const Parts& parts) {
    const Terms ofRows = shared.notes.coverage.template termsOf<Left>(problem, window);
    const Terms terms = ofRows.within(shared.notes.coverage.template termsOf<Right>(problem, window));
    if (terms.begin >= terms.end) return Unscale();
    sink.noteTerms(terms.end - terms.begin);
    const TileParts<Tile, Math> ofTile(parts);
    const Terms own = isPart(parts) ? ofTile.shareOf(terms) : terms;
    Reduced reduced;
    if (Tile::kSplits && parts.areGathered)
      reduced = ofTile.gather(sums);
    else if (own.begin < own.end)
      reduced = add(own, When<Packed::kIsPacked && !Sink::kMeasures>());
    if (isPart(parts)) return ofTile.keep(sums, reduced), Unscale();
    float& smallestTrusted = reduced.unscale.smallestTrusted;
    smallestTrusted = fmaxf(smallestTrusted, sink.smallestUncancelled(censusOf(reduced.norms, terms)));
    return reduced.unscale;
  }

  __device__ __forceinline__ Census<Tile, Math> censusOf(float norms, Terms terms) const {
    const Coverage<Problem, Tile>& coverage = shared.notes.coverage;
    const int liveSums = coverage.template liveLines<Left>() * coverage.template liveLines<Right>();
    const float products = static_cast<float>(liveSums) * static_cast<float>(terms.end - terms.begin);
    return {sums, liveSums, norms * rsqrtf(products), shared.notes.votes};
  }

  __device__ __forceinline__ Reduced add(Terms terms, When<false>) {
    return Single(problem, window, isWhole, terms, shared.tiles, shared.notes, sink).addTo(sums);
  }
  __device__ __forceinline__ Reduced add(Terms terms, When<true>) {
    Packed packed(problem, window, isWhole, terms, shared.tiles, shared.notes, sink);
    return packed.canLoad() ? packed.addTo(sums) : add(terms, When<false>());
  }

  const Problem& problem;
  const Window window;
  const bool isWhole;
  Shared& shared;
  Sink& sink;
  Sums<Tile, Math> sums;
};

template <class Problem, class Tile, Precision Rounding, class Sink>
using Block =
    Either<FormOf<Problem>::kSummation == Summation::Distances, DistanceBlock<Problem, Tile, Rounding, Sink>,
           ProductBlock<Problem, Tile, Rounding, Sink>>;

} // namespace matrix
} // namespace approxcc

#endif
