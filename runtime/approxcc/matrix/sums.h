// A warp's sums, on tensor cores.
#ifndef APPROXCC_MATRIX_SUMS_H
#define APPROXCC_MATRIX_SUMS_H

#include "factor.h"
#include "problem.h"
#include "warp.h"
#include "warpgroup.h"

namespace approxcc {
namespace matrix {

template <class Tile, class Math> class Sums {
public:
  static constexpr int kDown = Tile::kWarpRows / 16, kAcross = Tile::kWarpColumns / 16;

  /// A warp has `kDown` bands of 16 rows by `Tile::kWarpColumns`. In a warpgroup they lie side by side.
  static constexpr int kRows = Math::kIsInGroups ? 16 : Tile::kWarpRows;
  static constexpr int kColumns = Tile::kWarpRows * Tile::kWarpColumns / kRows;

  /// Within the tile.
  static __device__ __forceinline__ int firstRow(int band = 0) {
    return Math::kIsInGroups ? warpIndex() % kWarpsDown * kRows
                             : warpIndex() / kWarpsAcross * kRows + 16 * band;
  }
  static __device__ __forceinline__ int firstColumn(int band = 0) {
    return Math::kIsInGroups ? warpIndex() / kWarpsDown * kColumns + Tile::kWarpColumns * band
                             : warpIndex() % kWarpsAcross * kColumns;
  }

  /// Apart from the sums, which must stay in registers.
  struct Totals {
    float values[Tile::kWarpRows * Tile::kWarpColumns / 32];
  };

  __device__ __forceinline__ explicit Sums(Totals& totals) : totals(totals.values) {
#pragma unroll
    for (int i = 0; i < kDown * kAcross; ++i) wmma::fill_fragment(sums[i], 0.0f);
  }

  __device__ __forceinline__ void multiplyBy(float factor) {
#pragma unroll
    for (int i = 0; i < kCount; ++i) element(i) *= factor;
#pragma unroll 1
    for (int i = 0; hasTotals && i < kCount; ++i) totals[i] = totals[i] * factor;
  }

  /// A tensor core rounds each sum toward zero, a bias that grows with the terms. So the sums are now and then
  /// added to totals in local memory, which rounds to nearest, and start again. Split sums never stay in a tensor core.
  static __device__ __forceinline__ bool mustSetAside(unsigned terms) {
    return Math::kParts == 1 && terms % 4096 == 0;
  }

  __device__ __forceinline__ void setAside() {
    takeBack();
#pragma unroll
    for (int i = 0; i < kCount; ++i) totals[i] = element(i), element(i) = 0;
    hasTotals = true;
  }

  __device__ __forceinline__ void takeBack() {
    if (!hasTotals) return;
#pragma unroll
    for (int i = 0; i < kCount; ++i) element(i) += totals[i];
  }

  /// Adds the product of the two stages' tiles.
  template <class LeftStage, class RightStage>
  __device__ __forceinline__ void add(const typename Math::Number* left, const typename Math::Number* right) {
    add<LeftStage, RightStage>(left, right, When<Math::kIsInGroups>());
  }

  /// This lane's, in no known order.
  __device__ __forceinline__ float& element(int i) { return sums[i / kEach].x[i % kEach]; }
  template <class Visit> __device__ __forceinline__ void forEach(Visit visit) const {
#pragma unroll
    for (int i = 0; i < kCount; ++i) visit(sums[i / kEach].x[i % kEach]);
  }

  __device__ __forceinline__ void store(int band, float* to, int pitch) const {
#pragma unroll
    for (int i = 0; i < kDown * kAcross; ++i)
      if (i / kAcross == band)
        wmma::store_matrix_sync(to + 16 * (i % kAcross), sums[i], pitch, wmma::mem_row_major);
  }

private:
  static constexpr int kWarpsDown = Tile::kRows / kRows, kWarpsAcross = Tile::kColumns / kColumns;
  using Fragment = wmma::fragment<wmma::accumulator, 16, 16, Math::kDepth, float>;
  static constexpr int kEach = Fragment::num_elements, kCount = kDown * kAcross * kEach;

  template <class LeftStage, class RightStage>
  __device__ __forceinline__ void add(const typename Math::Number* left, const typename Math::Number* right,
                                      When<false>) {
#pragma unroll
    for (int term = 0; term < Tile::kDepth; term += Math::kDepth) {
      Factor<Math, RightStage> columns[kAcross];
#pragma unroll
      for (int j = 0; j < kAcross; ++j) columns[j].load(right, firstColumn() + 16 * j, term);
#pragma unroll
      for (int i = 0; i < kDown; ++i) {
        Factor<Math, LeftStage> rows;
        rows.load(left, firstRow() + 16 * i, term);
#pragma unroll
        for (int j = 0; j < kAcross; ++j)
          addProduct(sums[i * kAcross + j], rows, columns[j], When<Math::kParts == 2>());
      }
    }
  }

  template <class LeftStage, class RightStage>
  __device__ __forceinline__ void add(const typename Math::Number* left, const typename Math::Number* right,
                                      When<true>) {
#pragma unroll
    for (int i = 0; i < kCount; ++i) pin(element(i));
    constexpr unsigned kGroupsDown = Tile::kRows / kGroupSide;
    openProducts();
#pragma unroll
    for (int term = 0; term < Tile::kDepth; term += Math::kDepth)
#pragma unroll
      for (int column = 0; column < kColumns; column += kGroupSide)
        matrix::startProduct<typename Math::Number, LeftStage::Places::kStoresAlongTerms,
                             RightStage::Places::kStoresAlongTerms>(
            sums + column / 16, LeftStage::Swizzle::descriptor(left, group % kGroupsDown * kGroupSide, term),
            RightStage::Swizzle::descriptor(right, group / kGroupsDown * kColumns + column, term));
    endProducts(), awaitProductsBut<0>();
#pragma unroll
    for (int i = 0; i < kCount; ++i) pin(element(i));
  }

  template <class Rows, class Columns>
  static __device__ __forceinline__ void addProduct(Fragment& sum, const Rows& rows, const Columns& columns,
                                                    When<false>) {
    wmma::mma_sync(sum, rows.parts[0], columns.parts[0], sum);
  }

  /// Split operands are too accurate for the bias of even a few steps.
  template <class Rows, class Columns>
  static __device__ __forceinline__ void addProduct(Fragment& sum, const Rows& rows, const Columns& columns,
                                                    When<true>) {
    Fragment step;
    wmma::fill_fragment(step, 0.0f);
    wmma::mma_sync(step, rows.parts[1], columns.parts[0], step);
    wmma::mma_sync(step, rows.parts[0], columns.parts[1], step);
    wmma::mma_sync(step, rows.parts[0], columns.parts[0], step);
#pragma unroll
    for (int i = 0; i < kEach; ++i) sum.x[i] += step.x[i];
  }

  Fragment sums[kDown * kAcross];
  /// Volatile, or the compiler would try to keep these in registers too.
  volatile float* const totals;
  const unsigned group = Math::kIsInGroups ? groupIndex() : 0;
  bool hasTotals = false;
};

} // namespace matrix
} // namespace approxcc

#endif
