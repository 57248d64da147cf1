// A block evaluates one patch of an operand, and stores it for the product.
#ifndef APPROXCC_MATRIX_PACKED_PATCH_H
#define APPROXCC_MATRIX_PACKED_PATCH_H

#include "../loader.h"
#include "lines.h"

namespace approxcc {
namespace matrix {
namespace packed {

/// A thread has `kRuns` runs of four neighbours, and a warp's runs lie end to end.
template <class Problem, class Side> class Patch {
  using Traits = OperandOf<Problem, Side>;
  using Source = typename Traits::Source;
  static constexpr bool kIsAlongTerms = Traits::kIsAlongTerms;
  static constexpr int kWarps = kPackingThreads / 32, kRuns = kSlowSide / kWarps;
  static_assert(kTermMultiple % kSlowSide == 0, "a thread's runs are all padding, or none is");
  static constexpr int kOwnLines = kIsAlongTerms ? kRuns : 4;

public:
  /// Neighbouring patches are neighbours in memory.
  __device__ __forceinline__ Patch(const Problem& problem, const Operands& operands, unsigned number)
      : problem(problem), operands(operands), panel(operands.panels[Side::kIndex]) {
    const unsigned across = kIsAlongTerms ? panel.piecesOfLine : panel.bands,
                   down = kIsAlongTerms ? panel.bands : panel.piecesOfLine;
    batch = number / across / down, fastPatch = number % across, slowPatch = number / across % down;
  }

  __device__ __forceinline__ void pack(double*, bool) const {
    double values[kRuns][4];
    load(values);
    if (termOf(0, 0) >= panel.paddedTerms) return;
#pragma unroll
    for (int i = 0; i < kRuns; ++i) {
      double2* const pairs = reinterpret_cast<double2*>(placeOf<double>(i));
      pairs[0] = {values[i][0], values[i][1]}, pairs[1] = {values[i][2], values[i][3]};
    }
  }

  /// The first time with the batch's scale, and `isAgain` with those of the lines.
  __device__ __forceinline__ void pack(__half*, bool isAgain) const {
    const int ofBatch = panel.exponents[batch];
    float factors[kOwnLines], values[kRuns][4];
#pragma unroll
    for (int own = 0; own < kOwnLines; ++own) factors[own] = powerOfTwo(ofBatch);
    if (isAgain && !takeOwnFactors(factors)) return;
    load(values);
    Tracker trackers[kOwnLines];
#pragma unroll
    for (int i = 0; i < kRuns * 4; ++i) {
      const int own = kIsAlongTerms ? i / 4 : i % 4;
      const float value = values[i / 4][i % 4];
      trackers[own].add(value, values[i / 4][i % 4] *= factors[own]);
    }
    if (termOf(0, 0) < panel.paddedTerms)
      operands.isSplit ? store<Precision::Split>(values) : store<Precision::Fp16>(values);
    if (!isAgain) keep(trackers, ofBatch, When<kIsAlongTerms>());
  }

private:
  __device__ __forceinline__ int fastOf(int j) const { return fastPatch * kFastSide + 4 * laneIndex() + j; }
  __device__ __forceinline__ int slowOf(int i) const {
    return slowPatch * kSlowSide + warpIndex() + i * kWarps;
  }
  __device__ __forceinline__ int lineOf(int i, int j) const { return kIsAlongTerms ? slowOf(i) : fastOf(j); }
  __device__ __forceinline__ int termOf(int i, int j) const { return kIsAlongTerms ? fastOf(j) : slowOf(i); }
  __device__ __forceinline__ long long numberOf(int line) const {
    return static_cast<long long>(batch) * panel.paddedLines + line;
  }
  template <class Number> __device__ __forceinline__ Number* placeOf(int i) const {
    const long long pitch = kIsAlongTerms ? panel.paddedTerms : panel.paddedLines;
    Number* const first = static_cast<Number*>(panel.numbers) + batch * panel.batchSize();
    return first + (slowOf(0) * pitch + fastOf(0)) + i * kWarps * pitch;
  }
  __device__ __forceinline__ Source sourceOf(int i, int j) const {
    return problem.approxcc_operand(Side(), Side::at(batch, lineOf(i, j), operands.firstTerm + termOf(i, j)));
  }

  template <class Number> static __device__ __forceinline__ void hold(float& held, Number value) {
    held = matrix::narrowed(value);
  }
  template <class Number> static __device__ __forceinline__ void hold(double& held, Number value) {
    held = static_cast<double>(value);
  }

  /// What the original launch does not read is zero.
  template <class Value> __device__ __forceinline__ void load(Value (&values)[kRuns][4]) const {
    const bool isRead = packed::isRead<Side>(problem, operands, batch);
    bool isLive[kOwnLines];
#pragma unroll
    for (int own = 0; own < kOwnLines; ++own)
      isLive[own] = isRead && lineOf(own, own) < panel.lines &&
                    problem.approxcc_reaches(Side(), Side::at(batch, lineOf(own, own), 0));
    bool isWhole = termOf(kRuns - 1, 3) < operands.terms;
#pragma unroll
    for (int own = 0; own < kOwnLines; ++own) isWhole &= isLive[own];
    if (isWhole && loadFours(values, Source())) return;
#pragma unroll
    for (int i = 0; i < kRuns; ++i)
#pragma unroll
      for (int j = 0; j < 4; ++j) {
        values[i][j] = 0;
        if (isLive[kIsAlongTerms ? i : j] && termOf(i, j) < operands.terms)
          hold(values[i][j], matrix::loaded(sourceOf(i, j)));
      }
  }

  template <class Value, class Other>
  __device__ __forceinline__ bool loadFours(Value (&)[kRuns][4], Other) const {
    return false;
  }
  /// All lines have the same stride, so one run tells whether all are adjacent.
  __device__ __forceinline__ bool loadFours(float (&values)[kRuns][4], const float*) const {
    if (!Traits::kIsStrided) return false;
    const float* firsts[kRuns];
    size_t addressBits = 0;
#pragma unroll
    for (int i = 0; i < kRuns; ++i) addressBits |= reinterpret_cast<size_t>(firsts[i] = sourceOf(i, 0));
    if (addressBits % sizeof(float4) != 0 || sourceOf(0, 1) != firsts[0] + 1 ||
        sourceOf(0, 2) != firsts[0] + 2 || sourceOf(0, 3) != firsts[0] + 3)
      return false;
#pragma unroll
    for (int i = 0; i < kRuns; ++i) Loader<const float*>::loadFour(firsts[i], values[i]);
    return true;
  }

  /// A barrier. Returns whether some line of the patch has a scale of its own.
  __device__ __forceinline__ bool takeOwnFactors(float* factors) const {
    bool hasOutlier = false;
#pragma unroll
    for (int own = 0; own < kOwnLines; ++own) {
      const float factor = powerOfTwo(panel.facts[numberOf(lineOf(own, own))].exponent);
      hasOutlier |= factor != factors[own], factors[own] = factor;
    }
    return anyInBlock(hasOutlier);
  }

  template <Precision Rounding> __device__ __forceinline__ void store(const float (&scaled)[kRuns][4]) const {
#pragma unroll
    for (int i = 0; i < kRuns; ++i) {
      uint2 parts[Arithmetic<Rounding>::kParts];
      Arithmetic<Rounding>::round({scaled[i][0], scaled[i][1], scaled[i][2], scaled[i][3]}, parts);
#pragma unroll
      for (int part = 0; part < Arithmetic<Rounding>::kParts; ++part)
        *reinterpret_cast<uint2*>(placeOf<__half>(i) + part * panel.partSize()) = parts[part];
    }
  }

  __device__ __forceinline__ Piece& pieceOf(int line) const {
    return panel.pieces[numberOf(line) * panel.piecesOfLine + (kIsAlongTerms ? fastPatch : slowPatch)];
  }

  __device__ __forceinline__ void keep(const Tracker* trackers, int exponent, When<true>) const {
    Piece own = {};
#pragma unroll
    for (int i = 0; i < kRuns; ++i) {
      const Piece whole = ofWarp(trackers[i].pieceAt(exponent));
      if (laneIndex() == i) own = whole;
    }
    if (laneIndex() < kRuns) pieceOf(lineOf(laneIndex(), 0)) = own;
  }

  __device__ __forceinline__ void keep(const Tracker* trackers, int exponent, When<false>) const {
    __shared__ Piece ofWarps[kWarps][4][32];
#pragma unroll
    for (int j = 0; j < 4; ++j) ofWarps[warpIndex()][j][laneIndex()] = trackers[j].pieceAt(exponent);
    __syncthreads();
    if (warpIndex() >= 4) return;
    Piece whole = {};
#pragma unroll
    for (int warp = 0; warp < kWarps; ++warp) packed::add(whole, ofWarps[warp][warpIndex()][laneIndex()]);
    pieceOf(lineOf(0, warpIndex())) = whole;
  }

  const Problem& problem;
  const Operands& operands;
  const Panel& panel;
  int batch, fastPatch, slowPatch;
};

} // namespace packed
} // namespace matrix
} // namespace approxcc

#endif
