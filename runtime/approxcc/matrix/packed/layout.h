// Where the packed schedule keeps its operands, what it knows of their lines, and its sums.
#ifndef APPROXCC_MATRIX_PACKED_LAYOUT_H
#define APPROXCC_MATRIX_PACKED_LAYOUT_H

#include "../../protocol/matrix_settings.h"
#include "../problem.h"

#include <cuda_fp16.h>

namespace approxcc {
namespace matrix {
namespace packed {

/// Lines and terms are padded with zeros to these multiples.
constexpr int kLineMultiple = 128, kTermMultiple = 64;
/// A block packs a patch. Along the operand's order in memory it is `kFastSide` long.
constexpr int kFastSide = 128, kSlowSide = 64, kPackingThreads = 256;

/// What one patch shows of one line.
struct Piece {
  /// The bits of the largest magnitude. A NaN is above all.
  unsigned largest;
  /// These two are of the values in their batch's scale.
  float squares;
  bool hasLoss;
};

struct Line {
  /// Its values were multiplied by two to this power.
  int exponent;
  /// Of the scaled values. Infinite if no sum with this line can be trusted.
  float norm;
  /// Some value is subnormal in fp16.
  bool hasLoss;
};

/// One operand. It keeps its order in memory, so that packing transposes nothing.
struct Panel {
  __host__ __device__ long long allLines() const { return static_cast<long long>(batches) * paddedLines; }
  __host__ __device__ long long batchSize() const {
    return static_cast<long long>(paddedLines) * paddedTerms;
  }
  /// In `split`, the low parts follow all high ones.
  __host__ __device__ long long partSize() const { return allLines() * paddedTerms; }
  __host__ __device__ unsigned patches() const {
    return static_cast<unsigned>(batches) * bands * piecesOfLine;
  }

  int batches, lines, paddedLines, paddedTerms;
  /// A batch's patches, along its lines and along its terms.
  int bands, piecesOfLine;
  void* numbers;
  /// For each batch.
  int* exponents;
  /// Line by line.
  Piece* pieces;
  Line* facts;
};

struct Operands {
  Panel panels[2];
  int firstTerm, terms;
  bool isSplit;
  /// Set if some line has another exponent than its batch.
  unsigned* hasOutlier;
};

/// The sums that are made and used at one time, row by row.
struct Slab {
  int firstBatch, batches, firstRow, rows;
  void* sums;
};

template <class Number> struct Summed {
  using Type = double;
};
template <> struct Summed<__half> {
  using Type = float;
};

} // namespace packed
} // namespace matrix
} // namespace approxcc

#endif
