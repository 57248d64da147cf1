// How one launch of the tiled kernel shares out its work.
#ifndef APPROXCC_MATRIX_TILING_H
#define APPROXCC_MATRIX_TILING_H

#include "../launch.h"
#include "ring.h"

namespace approxcc {
namespace matrix {

/// Of each tile's terms; see parts.h.
struct Parts {
  /// A part's sums, and then its scale.
  template <class Tile> static __host__ __device__ constexpr int floatsOfEach() {
    return Tile::kRows * Tile::kColumns + 32;
  }

  int count;
  bool areGathered;
  float* memory;
};

struct Tiling {
  int rows, columns;
  unsigned tilesAcross;
  /// Of the ring. 0 if there is none.
  int stages;
  Parts parts;
};

} // namespace matrix
} // namespace approxcc

#pragma GCC visibility push(hidden)
namespace approxcc {
namespace matrix {

/// As deep a ring as leaves room for the blocks that each multiprocessor has work for.
template <class Layout, class Tile> int stagesFor(const KernelLimits& limits, long long blocks) {
  if (!Layout::kSuits || !hasRoomForRing(limits.target) || limits.multiprocessors == 0) return 0;
  const long long wanted = count(0, blocks, limits.multiprocessors), most = Tile::kBlocksPerMultiprocessor;
  int stages = kMostStages;
  while (stages > 1 && Layout::bytesFor(stages) > limits.sharedBytesFor(wanted < most ? wanted : most))
    --stages;
  return Layout::bytesFor(stages) <= limits.sharedBytesFor(1) ? stages : 0;
}

} // namespace matrix
} // namespace approxcc
#pragma GCC visibility pop

#endif
