// Hopper's own products, which only code for sm_90a may use. Four warps multiply 64 rows by 64 columns straight from shared
// memory, so no warp loads a fragment.
#ifndef APPROXCC_MATRIX_WARPGROUP_H
#define APPROXCC_MATRIX_WARPGROUP_H

#include "ring.h"
#include "slices.h"
#include "warp.h"

namespace approxcc {
namespace matrix {

constexpr int kGroupSide = 64;

template <class Math> struct InGroups : Math {
  static constexpr bool kIsInGroups = true;
};

#if defined(__CUDA_ARCH_FEAT_SM90_ALL) && !defined(__CUDACC_DEBUG__)
#define APPROXCC_WARPGROUPS
constexpr bool kHasWarpgroups = true;
#else
constexpr bool kHasWarpgroups = false;
#endif

/// `split` adds each step's products in fp32, and `tf32` cannot be read along lines.
template <Precision Rounding, class Tile>
using FastestArithmetic =
    Either<kHasWarpgroups && (Rounding == Precision::Fp16 || Rounding == Precision::Bf16) &&
               Tile::kRows % kGroupSide == 0,
           InGroups<Arithmetic<Rounding>>, Arithmetic<Rounding>>;

/// A step of 16-bit numbers as a warpgroup reads it: in rows of 64 or 128 bytes, whose chunks of 16 are swizzled. It starts at
/// a multiple of `kSwizzleBytes`.
template <int Depth, bool IsAlongTerms> struct Swizzled {
  static constexpr unsigned kRow = IsAlongTerms ? Depth : kGroupSide;

  static __device__ __forceinline__ unsigned offset(unsigned line, unsigned term) {
    const unsigned row = IsAlongTerms ? line : term, inRow = IsAlongTerms ? term : line % kRow;
    const unsigned turn = kRow == 64 ? row % 8 : row / 2 % 4;
    return (IsAlongTerms ? 0 : line / kRow * kRow * Depth) + row * kRow + (inRow ^ turn * 8);
  }

  /// Of 64 lines and 16 terms.
  static __device__ __forceinline__ unsigned long long descriptor(const void* tile, unsigned line,
                                                                  unsigned term) {
    constexpr unsigned long long kEightRows = 8 * 2 * kRow / 16, kSwizzling = kRow == 64 ? 1 : 2;
    const unsigned first =
        sharedAddress(tile) % (1 << 18) / 16 + line * (Depth / 8) + term * (IsAlongTerms ? 1 : kRow) / 8;
    return (kSwizzling << 62 | kEightRows << 32) | (static_cast<unsigned>(kEightRows << 16) + first);
  }
};

/// The shuffle tells the compiler that all lanes have the same.
__device__ __forceinline__ int groupIndex() { return __shfl_sync(kAllLanes, warpIndex() / 4, 0); }

/// After a thread's stores to a tile, and before the barrier: warpgroups read by another way.
__device__ __forceinline__ void showToWarpgroups() {
#ifdef APPROXCC_WARPGROUPS
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
#endif
}

__device__ __forceinline__ void openProducts() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
__device__ __forceinline__ void endProducts() {
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}
template <int Latest> __device__ __forceinline__ void awaitProductsBut() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Latest) : "memory");
}
/// Keeps the compiler from moving a use of a sum across those.
__device__ __forceinline__ void pin(float& sum) { asm volatile("" : "+f"(sum)::"memory"); }

#define APPROXCC_EIGHT(sums)                                                                                 \
  "+f"(sums.x[0]), "+f"(sums.x[1]), "+f"(sums.x[2]), "+f"(sums.x[3]), "+f"(sums.x[4]), "+f"(sums.x[5]),      \
      "+f"(sums.x[6]), "+f"(sums.x[7])
#define APPROXCC_START_PRODUCT(type)                                                                         \
  asm volatile(                                                                                              \
      "wgmma.mma_async.sync.aligned.m64n64k16.f32." type "." type                                            \
      " {%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, "    \
      "%21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31}, %32, %33, 1, 1, 1, %34, %35;"                 \
      : APPROXCC_EIGHT(sums[0]), APPROXCC_EIGHT(sums[1]), APPROXCC_EIGHT(sums[2]), APPROXCC_EIGHT(sums[3])   \
      : "l"(rows), "l"(columns), "n"(AreRowsAlongTerms ? 0 : 1), "n"(AreColumnsAlongTerms ? 0 : 1))

/// Each warp gets 16 rows, as four of wmma's fragments side by side.
template <class Number, bool AreRowsAlongTerms, bool AreColumnsAlongTerms, class Fragment>
__device__ __forceinline__ void startProduct(Fragment* sums, unsigned long long rows,
                                             unsigned long long columns) {
  if (FourOf<const Number*>::kIsHalf)
    APPROXCC_START_PRODUCT("f16");
  else
    APPROXCC_START_PRODUCT("bf16");
}

#undef APPROXCC_START_PRODUCT
#undef APPROXCC_EIGHT

} // namespace matrix
} // namespace approxcc

#endif
