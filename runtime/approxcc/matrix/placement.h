// Which elements of an operand's tile a thread loads, and where they go in shared memory.
#ifndef APPROXCC_MATRIX_PLACEMENT_H
#define APPROXCC_MATRIX_PLACEMENT_H

#include "coverage.h"

namespace approxcc {
namespace matrix {

/// Neighbouring threads load neighbouring runs of `Width` elements, which is 1 or 4. Either way a thread stores several
/// at once: single elements then lie across the operand's order, and so shared memory holds its transpose.
///
/// A set of a thread's elements has a bit for each.
template <class Side, class Tile, bool IsAlongTerms, int Width> class Placement {
  static constexpr int kFast = IsAlongTerms ? Tile::kDepth : linesOf<Tile>(Side());

public:
  static constexpr int kCount = linesOf<Tile>(Side()) * Tile::kDepth / Tile::kThreads;
  static constexpr bool kStoresAlongTerms = IsAlongTerms == (Width == 4);
  /// From each of a thread's runs to its next.
  static constexpr int kSpacing = Width == 1 ? 1 : Tile::kThreads * Width / kFast;
  static constexpr unsigned kAll = ~0u >> (32 - kCount);

  static __device__ __forceinline__ int lineOf(int i) { return IsAlongTerms ? slowOf(i) : fastOf(i); }
  static __device__ __forceinline__ int termOf(int i) { return IsAlongTerms ? fastOf(i) : slowOf(i); }

  template <class Coverage> static __device__ __forceinline__ unsigned inLiveLines(const Coverage& coverage) {
    if (!IsAlongTerms) return (coverage.template liveFrom<Side>(lineOf(0)) & kRun) * kFirstOfEachRun;
    if (Width == 1) return coverage.template liveFrom<Side>(lineOf(0)) & kAll;
    unsigned elements = 0;
#pragma unroll
    for (int i = 0; i < kCount; i += Width)
      elements |= (coverage.template liveFrom<Side>(lineOf(i)) & 1) << i;
    return elements * kRun;
  }

  /// Those among a step's first `terms` terms.
  static __device__ __forceinline__ unsigned within(int terms) {
    const int ahead = ::min(::max(terms - termOf(0), 0), Tile::kDepth);
    if (IsAlongTerms) return lowBits(::min(ahead, Width)) * kFirstOfEachRun;
    return lowBits(::min((ahead + kSpacing - 1) / kSpacing * Width, kCount));
  }

  static __device__ __forceinline__ bool areWholeRuns(unsigned elements) {
    return elements == (elements & kFirstOfEachRun) * kRun;
  }

  static __device__ __forceinline__ TermSet<Tile> termsOf(unsigned elements) {
    if (!IsAlongTerms && Width == 1) return TermSet<Tile>(elements) << termOf(0);
    TermSet<Tile> terms = 0;
#pragma unroll
    for (int j = 0; j < (IsAlongTerms ? Width : kRuns); ++j)
      if ((elements & withTerm(j)) != 0) terms |= TermSet<Tile>(1) << (IsAlongTerms ? j : j * kSpacing);
    return terms << termOf(0);
  }

  static __device__ __forceinline__ unsigned at(TermSet<Tile> terms) {
    terms >>= termOf(0);
    if (IsAlongTerms) return (static_cast<unsigned>(terms) & kRun) * kFirstOfEachRun;
    if (Width == 1) return static_cast<unsigned>(terms) & kAll;
    unsigned elements = 0;
#pragma unroll
    for (int j = 0; j < kRuns; ++j)
      if ((terms >> j * kSpacing & 1) != 0) elements |= withTerm(j);
    return elements;
  }

private:
  static constexpr int kRuns = kCount / Width;
  static constexpr unsigned kRun = (1u << Width) - 1, kFirstOfEachRun = kAll / kRun;

  static __device__ __forceinline__ unsigned lowBits(int count) {
    return static_cast<unsigned>((1ull << count) - 1);
  }
  /// Those that have the thread's `j`th term.
  static __device__ __forceinline__ unsigned withTerm(int j) {
    return IsAlongTerms ? kFirstOfEachRun << j : kRun << j * Width;
  }

  static __device__ __forceinline__ int fastOf(int i) {
    return static_cast<int>(threadIdx.x * Width % kFast) + i % Width;
  }
  static __device__ __forceinline__ int slowOf(int i) {
    return static_cast<int>(threadIdx.x * Width / kFast) * (Width == 1 ? kCount : 1) + i / Width * kSpacing;
  }
};

} // namespace matrix
} // namespace approxcc

#endif
