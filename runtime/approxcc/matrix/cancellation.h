// Finds the tiles whose terms cancel. The error of rounding the operands follows their size and not the sums', so there it
// is large beside the result.
#ifndef APPROXCC_MATRIX_CANCELLATION_H
#define APPROXCC_MATRIX_CANCELLATION_H

#include "sums.h"

namespace approxcc {
namespace matrix {

/// Holds a block's finished sums against its operands.
template <class Tile, class Math> struct Census {
  /// A barrier. Another must come before the next call.
  __device__ __forceinline__ bool cancels(Cancellation rule) const {
    const float least = rule.share * operandSize;
    if (!uniform(least > 0)) return false;
    // Either way the votes come to `liveSums` where the tile's size is just `least`. Those of dead lines are zero.
    float votes = 0;
    if (rule.judge == Judge::Median) {
      sums.forEach([&](float sum) { votes += fabsf(sum) >= least ? 1.0f : 0.0f; });
      votes *= 2;
    } else {
      const float inverse = __fdividef(1, least);
      sums.forEach([&](float sum) { votes = fmaf(sum * inverse, sum * inverse, votes); });
    }
    ofWarps.put(votes);
    __syncthreads();
    return !uniform(ofWarps.total() >= static_cast<float>(liveSums));
  }

  const Sums<Tile, Math>& sums;
  int liveSums;
  /// The root mean square that the sums would have if their terms had random signs.
  float operandSize;
  BlockSum<Tile::kWarps>& ofWarps;
};

} // namespace matrix
} // namespace approxcc

#endif
