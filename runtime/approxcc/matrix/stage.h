// Moves one operand's share of a tile: from global memory to registers, and a step later, rounded, to shared memory.
#ifndef APPROXCC_MATRIX_STAGE_H
#define APPROXCC_MATRIX_STAGE_H

#include "loader.h"
#include "placement.h"
#include "warpgroup.h"

namespace approxcc {
namespace matrix {

/// How operands leave global memory: one element at a time, in fours where an operand allows it, or in fours through a ring.
enum class Loads { Singles, Fours, Copies };

template <class Problem, class Side, class Tile, class Math, Loads Way> class Stage {
  using Traits = OperandOf<Problem, Side>;
  using Source = typename Traits::Source;
  using Load = Loader<Source>;
  using Number = typename Math::Number;
  static constexpr int kFourBytes = Fours<Problem, Side>::kBytes;
  static constexpr bool kTakesParts = Way == Loads::Copies && Fours<Problem, Side>::kCanCopyParts;

public:
  /// One load fetches four elements.
  static constexpr bool kIsPacked =
      Way == Loads::Copies || (Way == Loads::Fours && Fours<Problem, Side>::kCanLoad);
  /// Both operands are in fp16 already, and so need no scale and no rounding.
  static constexpr bool kCopiesBits = Way == Loads::Fours && Math::kIsNarrow && Math::kParts == 1 &&
                                      sizeof(SumOf<Problem>) != sizeof(double) &&
                                      Fours<Problem, Left>::kAreHalves && Fours<Problem, Right>::kAreHalves;
  static constexpr bool kNeedsWholeFoursOfTerms = kIsPacked && Traits::kIsAlongTerms && !kTakesParts;
  /// In fours, a thread has the fewest lines and terms, and so the least of a costly index to compute.
  static constexpr bool kIsInFours = kIsPacked || (Traits::kIsArithmetic && !Traits::kIsStrided);
  using Places = Placement<Side, Tile, Traits::kIsAlongTerms, kIsInFours ? 4 : 1>;
  /// So many elements are stored at once.
  static constexpr int kGroup = kIsInFours || sizeof(Number) == 4 ? 4 : 8;
  struct alignas(kGroup * sizeof(Number)) Group {
    typename Math::Quad quads[kGroup / 4];
  };

  static constexpr int kCount = Places::kCount, kLines = linesOf<Tile>(Side());
  /// Padded, so that a fragment's lines fall in different banks.
  static constexpr int kPitch =
      Places::kStoresAlongTerms ? Tile::kDepth + (sizeof(Number) == 4 ? 4 : 8) : kLines + 8;
  static constexpr int kSize = Math::kIsInGroups
                                   ? kLines * Tile::kDepth
                                   : (Places::kStoresAlongTerms ? kLines : Tile::kDepth) * kPitch;
  static constexpr bool kIsLeft = Side::kIndex == 0;
  static constexpr bool kReadsDoubles = sizeof(decltype(matrix::loaded(Source()))) == sizeof(double);

  using Swizzle = Swizzled<Tile::kDepth, Places::kStoresAlongTerms>;
  static __device__ __forceinline__ int offset(int line, int term) {
    if (Math::kIsInGroups) return Swizzle::offset(line, term);
    return Places::kStoresAlongTerms ? line * kPitch + term : term * kPitch + line;
  }

  __device__ __forceinline__ Stage(const Problem& problem, Window window,
                                   const Coverage<Problem, Tile>& coverage, bool isWhole)
      : live(isWhole ? Places::kAll : Places::inLiveLines(coverage)), problem(problem), window(window) {}

  /// Whether each of this thread's fours is adjacent, aligned, and if need be live whole or not at all, in the step from `firstTerm`
  /// and so in all later ones.
  __device__ __forceinline__ bool canLoad(int firstTerm) const {
    return canLoad(firstTerm, When<kIsPacked>());
  }

  /// The elements whose line is live, and takes its term in the step from `firstTerm`.
  __device__ __forceinline__ unsigned wanted(int firstTerm, int end) const {
    const unsigned possible = live & Places::within(end - firstTerm);
    if (!Traits::kTestsTerms) return possible;
    unsigned taken = 0;
#pragma unroll
    for (int i = 0; i < kCount; ++i)
      if (mayEvaluate(possible, i) && matrix::takes<Side>(problem, pointOf(i, firstTerm))) taken |= 1u << i;
    return taken & possible;
  }

  __device__ __forceinline__ void clear() {
#pragma unroll
    for (int i = 0; i < kCount; ++i) held[i] = 0;
  }

  /// Starts the loads. Elements that are not wanted keep their values.
  template <class Sink> __device__ __forceinline__ void fetch(int firstTerm, unsigned wanted, Sink& sink) {
#pragma unroll
    for (int i = 0; i < kCount; i += kIsPacked ? 4 : 1) {
      if (!mayEvaluate(wanted, i)) continue;
      const Source source = sourceOf(i, firstTerm);
      keep(source);
      if (has(wanted, i)) sink.noteRead(Side(), source), load(source, i, When<kIsPacked>());
    }
  }

  __device__ __forceinline__ void fetchAll(int firstTerm) {
#pragma unroll
    for (int i = 0; i < kCount; i += kIsPacked ? 4 : 1) load(sourceOf(i, firstTerm), i, When<kIsPacked>());
  }

  /// Starts copies into a stage of the ring. Elements that are not wanted become zero.
  __device__ __forceinline__ void copy(unsigned stage, int firstTerm, unsigned wanted) const {
    // Of each four, whether an element is wanted after one that is not.
    const unsigned gaps = kTakesParts ? wanted >> 1 & ~wanted & 0x77777777 : 0;
    if (gaps != 0) return copySingly(stage, firstTerm, wanted);
#pragma unroll
    for (int i = 0; i < kCount; i += 4) {
      const Source source = mayEvaluate(wanted, i) ? sourceOf(i, firstTerm) : nullptr;
      startCopy<kFourBytes>(stage + placeInStage(i), source, __popc(wanted & 15u << i) * (kFourBytes / 4));
    }
  }

  __device__ __forceinline__ void copyAll(unsigned stage, int firstTerm) const {
#pragma unroll
    for (int i = 0; i < kCount; i += 4)
      startCopy<kFourBytes>(stage + placeInStage(i), sourceOf(i, firstTerm), kFourBytes);
  }

  __device__ __forceinline__ void receive(const unsigned char* stage) {
#pragma unroll
    for (int i = 0; i < kCount; i += 4)
      Load::loadFour(reinterpret_cast<Source>(stage + placeInStage(i)), held + i);
  }

  __device__ __forceinline__ void unpack() {
#pragma unroll
    for (int i = 0; i < kCount && !kCopiesBits; i += 4) Load::unpackFour(held + i, kIsPacked);
  }

  /// Returns the sum of the scaled elements' squares.
  __device__ __forceinline__ float put(Number* tile, float factor) const {
    if (kCopiesBits) return putBits(tile);
    float squares = 0;
#pragma unroll
    for (int first = 0; first < kCount; first += kGroup) {
      Group groups[Math::kParts];
#pragma unroll
      for (int i = 0; i < kGroup; i += 4) {
        const float* const four = held + first + i;
        typename Math::Quad parts[Math::kParts];
        const float4 x = {four[0] * factor, four[1] * factor, four[2] * factor, four[3] * factor};
        squares = fmaf(x.w, x.w, fmaf(x.z, x.z, fmaf(x.y, x.y, fmaf(x.x, x.x, squares))));
        Math::round(x, parts);
#pragma unroll
        for (int part = 0; part < Math::kParts; ++part) groups[part].quads[i / 4] = parts[part];
      }
      Number* const place = tile + offsetOf(first);
#pragma unroll
      for (int part = 0; part < Math::kParts; ++part)
        *reinterpret_cast<Group*>(place + part * kSize) = groups[part];
    }
    return squares;
  }

  /// A NaN does not hide the other magnitudes.
  __device__ __forceinline__ float largest() const {
    float largest = 0;
#pragma unroll
    for (int i = 0; i < kCount; ++i) largest = fmaxf(largest, fabsf(held[i]));
    return largest;
  }

  /// The elements in live lines.
  const unsigned live;
  float held[kCount];

private:
  static __device__ __forceinline__ bool has(unsigned elements, int i) { return (elements >> i & 1) != 0; }
  /// Otherwise the compiler moves each address behind its test, where it cannot follow from the one before.
  template <class Element> static __device__ __forceinline__ void keep(const Element* address) {
    asm volatile("" ::"l"(address));
  }
  template <class Value> static __device__ __forceinline__ void keep(Value) {}
  /// What is computed for all elements needs no branches, and the compiler shares its common parts.
  static __device__ __forceinline__ bool mayEvaluate(unsigned elements, int i) {
    return Traits::kIsArithmetic || has(elements, i);
  }

  /// A thread's fours lie whole rounds of the swizzle apart, which the compiler would not see.
  static __device__ __forceinline__ int offsetOf(int i) {
    if (!Math::kIsInGroups || !kIsInFours) return offset(Places::lineOf(i), Places::termOf(i));
    return offset(Places::lineOf(0), Places::termOf(0)) + i / 4 * Places::kSpacing * Swizzle::kRow;
  }

  __device__ __forceinline__ float putBits(Number* tile) const {
    float squares = 0;
#pragma unroll
    for (int i = 0; i < kCount; i += 4) {
      const uint2 bits = {__float_as_uint(held[i]), __float_as_uint(held[i + 2])};
      *reinterpret_cast<uint2*>(tile + offsetOf(i)) = bits;
      const float2 x = __half22float2(withBitsOf<__half2>(bits.x)),
                   y = __half22float2(withBitsOf<__half2>(bits.y));
      squares = fmaf(y.y, y.y, fmaf(y.x, y.x, fmaf(x.y, x.y, fmaf(x.x, x.x, squares))));
    }
    return squares;
  }

  static __device__ __forceinline__ unsigned placeInStage(int i) {
    return (i / 4 * Tile::kThreads + threadIdx.x) * kFourBytes;
  }

  __device__ __forceinline__ void copySingly(unsigned stage, int firstTerm, unsigned wanted) const {
#pragma unroll 1
    for (int i = 0; i < kCount; ++i)
      startCopy<4>(stage + placeInStage(i) + i % 4 * 4, sourceOf(i, firstTerm), has(wanted, i) ? 4 : 0);
  }

  __device__ __forceinline__ Point pointOf(int i, int firstTerm) const {
    return Side::at(window.batch, window.first(Side()) + Places::lineOf(i), firstTerm + Places::termOf(i));
  }
  __device__ __forceinline__ Source sourceOf(int i, int firstTerm) const {
    return problem.approxcc_operand(Side(), pointOf(i, firstTerm));
  }

  __device__ __forceinline__ void load(Source source, int i, When<false>) { held[i] = Load::load(source); }
  __device__ __forceinline__ void load(Source source, int i, When<true>) { Load::loadFour(source, held + i); }

  __device__ __forceinline__ bool canLoad(int, When<false>) const { return true; }
  __device__ __forceinline__ bool canLoad(int firstTerm, When<true>) const {
    constexpr bool kIsAlongTerms = Traits::kIsAlongTerms;
    if (!kIsAlongTerms && !kTakesParts && !Places::areWholeRuns(live)) return false;
    size_t addressBits = 0;
    bool areAdjacent = true;
    // Along lines, the first fours of the threads span several terms, which shows that the stride keeps alignment.
#pragma unroll
    for (int i = 0; i < (kIsAlongTerms ? kCount : 4); i += 4) {
      if (!mayEvaluate(live, i)) continue;
      const Source first = sourceOf(i, firstTerm);
      addressBits |= reinterpret_cast<size_t>(first);
      // All lines have the same stride, so one that is sure to be evaluated is enough.
      if (i > 0 && Traits::kIsArithmetic) continue;
#pragma unroll
      for (int j = 1; j < (kIsAlongTerms ? 2 : 4); ++j)
        areAdjacent &= sourceOf(i + j, firstTerm) == first + j;
    }
    return areAdjacent && addressBits % kFourBytes == 0;
  }

  const Problem& problem;
  const Window window;
};

} // namespace matrix
} // namespace approxcc

#endif
