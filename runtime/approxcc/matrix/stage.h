// Moves one operand's share of a tile: from global memory to registers, and a step later, rounded, to shared memory.
#ifndef APPROXCC_MATRIX_STAGE_H
#define APPROXCC_MATRIX_STAGE_H

#include "coverage.h"
#include "loader.h"

namespace approxcc {
namespace matrix {

/// Neighbouring threads load neighbouring elements, or if packed, fours. Either way a thread stores fours: unpacked, those
/// lie across the operand's order, and so shared memory holds its transpose.
template <class Problem, class Side, class Tile, class Math, bool IsPacked> class Stage {
  using Traits = OperandOf<Problem, Side>;
  using Source = typename Traits::Source;
  using Load = Loader<Source>;
  using Number = typename Math::Number;

  static constexpr bool kIsAlongTerms = Traits::kIsAlongTerms;
  static constexpr int kLines = Side::kIndex == 0 ? Tile::kRows : Tile::kColumns;
  static constexpr int kFast = kIsAlongTerms ? Tile::kDepth : kLines,
                       kSlow = kIsAlongTerms ? kLines : Tile::kDepth;
  static constexpr int kCount = kSlow * kFast / Tile::kThreads, kWidth = IsPacked ? 4 : 1;
  static constexpr bool kStoresAlongTerms = kIsAlongTerms == IsPacked;

public:
  /// Padded, so that a fragment's lines fall in different banks.
  static constexpr int kPitch = kStoresAlongTerms ? Tile::kDepth + (sizeof(Number) == 4 ? 4 : 8) : kLines + 8;
  static constexpr int kSize = (kStoresAlongTerms ? kLines : Tile::kDepth) * kPitch;
  static constexpr bool kTestsTerms = Traits::kTestsTerms;
  static constexpr bool kMayPack = Traits::kIsStrided && Load::kPackedBytes != 0;
  static constexpr bool kReadsDoubles = sizeof(decltype(matrix::loaded(Source()))) == sizeof(double);
  using Layout = Either<kStoresAlongTerms == (Side::kIndex == 0), wmma::row_major, wmma::col_major>;

  static __device__ __forceinline__ int offset(int line, int term) {
    return kStoresAlongTerms ? line * kPitch + term : term * kPitch + line;
  }

  __device__ __forceinline__ Stage(const Problem& problem, Window window)
      : problem(problem), window(window) {}

  /// A bit for each of this thread's elements that lies in a live line.
  __device__ __forceinline__ unsigned live(const Coverage<Problem, Tile>& coverage) const {
    unsigned bits = 0;
#pragma unroll
    for (int i = 0; i < kCount; ++i)
      if (coverage.template isLive<Side>(problem, window, lineOf(i))) bits |= 1u << i;
    return bits;
  }

  /// Those of them whose line takes its term in this step.
  __device__ __forceinline__ unsigned wanted(unsigned bits, int firstTerm, int end) const {
    if (!kTestsTerms && firstTerm + Tile::kDepth <= end) return bits;
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      const Point at = pointOf(i, firstTerm);
      if (at.term >= end || (kTestsTerms && (bits >> i & 1) != 0 && !matrix::takes<Side>(problem, at)))
        bits &= ~(1u << i);
    }
    return bits;
  }

  static __device__ __forceinline__ TermSet<Tile> termsIn(unsigned bits) {
    TermSet<Tile> terms = 0;
#pragma unroll
    for (int i = 0; i < kCount; ++i) terms |= TermSet<Tile>(bits >> i & 1) << (termOf(i) - termOf(0));
    return terms << termOf(0);
  }

  static __device__ __forceinline__ unsigned elementsAt(TermSet<Tile> terms) {
    terms >>= termOf(0);
    unsigned bits = 0;
#pragma unroll
    for (int i = 0; i < kCount; ++i) bits |= static_cast<unsigned>(terms >> (termOf(i) - termOf(0)) & 1) << i;
    return bits;
  }

  /// Whether this thread's fours are adjacent and aligned, in the step from `firstTerm` and so in all later ones.
  __device__ __forceinline__ bool canLoad(int firstTerm) const {
    return canLoad(firstTerm, When<IsPacked>());
  }

  template <class Sink> __device__ __forceinline__ void fetchAll(int firstTerm, Sink& sink) {
    fetchAll(firstTerm, sink, When<IsPacked>());
  }

  /// Even at an edge, most threads want all of their elements or none.
  template <class Sink> __device__ __forceinline__ void fetch(int firstTerm, unsigned bits, Sink& sink) {
#pragma unroll
    for (int i = 0; i < kCount; ++i) held[i] = 0;
    if (!Sink::kMeasures && bits == ~0u >> (32 - kCount))
      fetchEach(firstTerm, ~0u, sink);
    else if (bits != 0)
      fetchEach(firstTerm, bits, sink);
  }

  __device__ __forceinline__ void unpack() {
#pragma unroll
    for (int i = 0; i < kCount; i += 4) Load::unpackFour(held + i, IsPacked);
  }

  __device__ __forceinline__ void put(Number* tile, float factor) const {
    using Quad = typename Math::Quad;
#pragma unroll
    for (int i = 0; i < kCount; i += 4) {
      Quad parts[Math::kParts];
      Math::round({held[i] * factor, held[i + 1] * factor, held[i + 2] * factor, held[i + 3] * factor},
                  parts);
#pragma unroll
      for (int part = 0; part < Math::kParts; ++part)
        *reinterpret_cast<Quad*>(tile + part * kSize + offset(lineOf(i), termOf(i))) = parts[part];
    }
  }

  float held[kCount];

private:
  /// Where this thread's `i`th element lies in the tile.
  static __device__ __forceinline__ int fastOf(int i) {
    return static_cast<int>(threadIdx.x * kWidth % kFast) + i % kWidth;
  }
  static __device__ __forceinline__ int slowOf(int i) {
    const int first = static_cast<int>(threadIdx.x * kWidth / kFast);
    return IsPacked ? first + i / kWidth * (Tile::kThreads * kWidth / kFast) : first * kCount + i;
  }
  static __device__ __forceinline__ int lineOf(int i) { return kIsAlongTerms ? slowOf(i) : fastOf(i); }
  static __device__ __forceinline__ int termOf(int i) { return kIsAlongTerms ? fastOf(i) : slowOf(i); }

  __device__ __forceinline__ Point pointOf(int i, int firstTerm) const {
    return Side::at(window.batch, window.first(Side()) + lineOf(i), firstTerm + termOf(i));
  }
  __device__ __forceinline__ Source sourceOf(int i, int firstTerm) const {
    return problem.approxcc_operand(Side(), pointOf(i, firstTerm));
  }

  __device__ __forceinline__ bool canLoad(int, When<false>) const { return true; }
  __device__ __forceinline__ bool canLoad(int firstTerm, When<true>) const {
    const Source first = sourceOf(0, firstTerm);
    bool areAdjacent = true;
#pragma unroll
    for (int i = 1; i < (kIsAlongTerms ? 2 : 4); ++i) areAdjacent &= sourceOf(i, firstTerm) == first + i;
    // Along lines, the first fours of the threads span several terms, which shows that the stride keeps alignment.
    size_t addressBits = 0;
#pragma unroll
    for (int i = 0; i < (kIsAlongTerms ? kCount : 4); i += 4)
      addressBits |= reinterpret_cast<size_t>(sourceOf(i, firstTerm));
    return areAdjacent && addressBits % Load::kPackedBytes == 0;
  }

  template <class Sink> __device__ __forceinline__ void fetchEach(int firstTerm, unsigned bits, Sink& sink) {
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      if ((bits >> i & 1) == 0) continue;
      const Source source = sourceOf(i, firstTerm);
      sink.noteRead(Side(), source);
      held[i] = Load::load(source);
    }
  }

  template <class Sink> __device__ __forceinline__ void fetchAll(int firstTerm, Sink& sink, When<false>) {
    fetchEach(firstTerm, ~0u, sink);
  }
  template <class Sink> __device__ __forceinline__ void fetchAll(int firstTerm, Sink&, When<true>) {
#pragma unroll
    for (int i = 0; i < kCount; i += 4) Load::loadFour(sourceOf(i, firstTerm), held + i);
  }

  const Problem& problem;
  const Window window;
};

} // namespace matrix
} // namespace approxcc

#endif
