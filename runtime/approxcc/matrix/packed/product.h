// A plain product of packed operands, as cuBLASLt or our own kernels make it.
#ifndef APPROXCC_MATRIX_PACKED_PRODUCT_H
#define APPROXCC_MATRIX_PACKED_PRODUCT_H

#include "layout.h"

namespace approxcc {
namespace matrix {
namespace packed {

/// What a block of our own kernel computes, and how much shared memory each of its stages takes.
template <class Number> struct OwnTile {
  static constexpr int kRows = 64, kColumns = 64, kThreads = 128, kBlocks = 2, kStageBytes = 0;
};
/// Smaller tiles would be bound by the L2 cache.
template <> struct OwnTile<__half> {
  static constexpr int kRows = kLineMultiple, kColumns = 2 * kLineMultiple, kTerms = 32, kThreads = 256,
                       kBlocks = 1;
  static constexpr int kStageBytes = (kRows + kColumns) * kTerms * sizeof(__half);
};

template <class Number> struct Factor {
  __host__ __device__ __forceinline__ const Number* at(int batch, int line, int term) const {
    return first + batch * batchSize + (isAlongTerms ? line * pitch + term : term * pitch + line);
  }

  const Number* first;
  long long pitch, batchSize;
  /// A multiple of 8. There is room, and there are zeros, up to a multiple of kLineMultiple.
  int lines;
  bool isAlongTerms;
};

template <class Number> struct Product {
  /// Two neighbouring sums.
  template <class Pair> __device__ __forceinline__ void put(Point at, Pair pair) const {
    Pair& place = *reinterpret_cast<Pair*>(sums + at.batch * batchSize + at.row * pitch + at.column);
    if (adds) pair.x += place.x, pair.y += place.y;
    place = pair;
  }

  Factor<Number> left, right;
  int batches;
  /// A multiple of kTermMultiple.
  int terms;
  typename Summed<Number>::Type* sums;
  long long pitch, batchSize;
  /// Otherwise the sums are overwritten.
  bool adds;
};

} // namespace packed
} // namespace matrix
} // namespace approxcc

#endif
