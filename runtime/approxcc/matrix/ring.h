// The dynamic shared memory of a streamed tile: a spare for the rounded operands, and then a ring of steps as they lie in
// global memory. The host and the kernel must agree on it.
#ifndef APPROXCC_MATRIX_RING_H
#define APPROXCC_MATRIX_RING_H

#include "../protocol/matrix_settings.h"
#include "copies.h"
#include "problem.h"

struct __half;
struct __nv_bfloat16;

namespace approxcc {
namespace matrix {

/// `kBytes` are those of four neighbouring elements, if one load can fetch them.
template <int Bytes, bool IsHalf = false> struct FourOfSize {
  static constexpr int kBytes = Bytes;
  static constexpr bool kIsHalf = IsHalf;
};
template <class Source> struct FourOf : FourOfSize<0> {};
template <> struct FourOf<const float*> : FourOfSize<16> {};
template <> struct FourOf<const __half*> : FourOfSize<8, true> {};
template <> struct FourOf<const __nv_bfloat16*> : FourOfSize<8> {};

template <class Problem, class Side> struct Fours {
  using Traits = OperandOf<Problem, Side>;
  static constexpr int kBytes = Traits::kIsStrided ? FourOf<typename Traits::Source>::kBytes : 0;
  /// A test of terms may take only some of a four.
  static constexpr bool kMayBeParted =
      Traits::kTestsTerms || (Traits::kIsAlongTerms && OperandOf<Problem, typename Side::Other>::kTestsTerms);
  static constexpr bool kCanCopyParts = kBytes == 16 && Traits::kIsArithmetic;
  static constexpr bool kCanLoad = kBytes != 0 && !kMayBeParted;
  static constexpr bool kAreHalves = kCanLoad && FourOf<typename Traits::Source>::kIsHalf;
  static constexpr bool kCanCopy = kCanLoad || kCanCopyParts;
};

/// Takes a compute capability, such as 90. The others have so little shared memory that a ring would halve their blocks.
__host__ __device__ constexpr bool hasRoomForRing(int target) {
  return target == 80 || (target >= 90 && target < 120);
}

template <class Problem, Precision Rounding, class Tile> struct Ring {
  /// Whole fours come sooner through registers. A copy gains where it can take just a part of a four.
  static constexpr bool kSuits =
      (Fours<Problem, Left>::kMayBeParted || Fours<Problem, Right>::kMayBeParted) &&
      Fours<Problem, Left>::kCanCopy && Fours<Problem, Right>::kCanCopy;
  /// Wider operands would take the ring's room. The 8 are the most padding that a line or a term gets.
  static constexpr int kSpareBytes = Rounding == Precision::Fp16 || Rounding == Precision::Bf16
                                         ? 2 * (Tile::kRows + Tile::kColumns) * (Tile::kDepth + 8) +
                                               2 * (Tile::kRows < Tile::kDepth ? 8 * Tile::kDepth : 0)
                                         : 0;
  static constexpr int kLeftBytes = Tile::kRows * Tile::kDepth / 4 * Fours<Problem, Left>::kBytes;
  static constexpr int kStageBytes =
      kLeftBytes + Tile::kColumns * Tile::kDepth / 4 * Fours<Problem, Right>::kBytes;

  static constexpr size_t bytesFor(int stages) {
    return stages == 0 ? 0 : kSpareBytes + stages * kStageBytes;
  }
};

} // namespace matrix
} // namespace approxcc

#endif
