// All of a network's tensor-core instructions. Only they and matrix/factor.h assume how wmma lays a fragment out.
//
// The layout is the one that PTX documents for mma.m16n8k16, twice over. In lane 4g + t:
//
//   activations and sums   x: row g, columns 2t and 2t+1     y: row g+8, the same columns
//                          z: row g, columns 2t+8 and 2t+9   w: row g+8, the same columns
//   weights                x: unit g, inputs 2t and 2t+1     y: unit g, inputs 2t+8 and 2t+9
//                          z and w: the same for unit g+8
//
// wmma is known to follow it up to sm_90. Newer targets, and -DAPPROXCC_MMA_SYNC, use mma.sync itself.
#ifndef APPROXCC_NETWORK_TENSOR_CORE_H
#define APPROXCC_NETWORK_TENSOR_CORE_H

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ <= 900 && !defined(APPROXCC_MMA_SYNC)
#define APPROXCC_WMMA
#include <mma.h>
#endif

namespace approxcc {
namespace device {

/// A lane's share of a 16x16 tile of fp16 numbers, two to a member.
using HalfTile = uint4;

struct FloatTile {
  float2 x, y, z, w;
};

#ifdef APPROXCC_WMMA

template <class Sum, class Sums>
__device__ __forceinline__ void multiplyFragments(Sums& sums, HalfTile activations, HalfTile weights) {
  namespace wmma = ::nvcuda::wmma;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::col_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, Sum> c;
  // An operand holds its numbers twice.
  const HalfTile aTwice[] = {activations, activations}, bTwice[] = {weights, weights};
  static_assert(sizeof a.x == sizeof aTwice && sizeof b.x == sizeof bTwice && sizeof c.x == sizeof sums,
                "wmma's fragments have changed: compile with -DAPPROXCC_MMA_SYNC");
  memcpy(static_cast<void*>(a.x), aTwice, sizeof aTwice);
  memcpy(static_cast<void*>(b.x), bTwice, sizeof bTwice);
  memcpy(static_cast<void*>(c.x), &sums, sizeof sums);
  wmma::mma_sync(c, a, b, c);
  memcpy(&sums, static_cast<const void*>(c.x), sizeof sums);
}

/// sums += activations * weights. All 32 lanes must call it together.
__device__ __forceinline__ void multiplyAdd(HalfTile& sums, HalfTile activations, HalfTile weights) {
  multiplyFragments<__half>(sums, activations, weights);
}

__device__ __forceinline__ void multiplyAdd(FloatTile& sums, HalfTile activations, HalfTile weights) {
  multiplyFragments<float>(sums, activations, weights);
}

#else

__device__ __forceinline__ void multiplyEightUnits(unsigned& top, unsigned& bottom, HalfTile a, unsigned b0,
                                                   unsigned b1) {
  asm volatile(
#if __CUDA_ARCH__ >= 800
      "mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3,%4,%5}, {%6,%7}, {%0,%1};"
#else
      "mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3}, {%6}, {%0,%1};"
      "mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0,%1}, {%4,%5}, {%7}, {%0,%1};"
#endif
      : "+r"(top), "+r"(bottom)
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
}

__device__ __forceinline__ void multiplyEightUnits(float2& top, float2& bottom, HalfTile a, unsigned b0,
                                                   unsigned b1) {
  asm volatile(
#if __CUDA_ARCH__ >= 800
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
#else
      "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%8}, {%0,%1,%2,%3};"
      "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%6,%7}, {%9}, {%0,%1,%2,%3};"
#endif
      : "+f"(top.x), "+f"(top.y), "+f"(bottom.x), "+f"(bottom.y)
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
}

/// sums += activations * weights. All 32 lanes must call it together.
template <class Sums>
__device__ __forceinline__ void multiplyAdd(Sums& sums, HalfTile activations, HalfTile weights) {
  multiplyEightUnits(sums.x, sums.y, activations, weights.x, weights.y);
  multiplyEightUnits(sums.z, sums.w, activations, weights.z, weights.w);
}

#endif

} // namespace device
} // namespace approxcc

#endif
