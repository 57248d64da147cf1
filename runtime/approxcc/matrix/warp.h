// Reductions over a warp or a block. The tiled kernel's warps are always full.
#ifndef APPROXCC_MATRIX_WARP_H
#define APPROXCC_MATRIX_WARP_H

namespace approxcc {
namespace matrix {

constexpr unsigned kAllLanes = 0xffffffffu;

__device__ __forceinline__ int laneIndex() { return static_cast<int>(threadIdx.x % 32); }
__device__ __forceinline__ int warpIndex() { return static_cast<int>(threadIdx.x / 32); }

/// For what holds in all lanes or in none. The vote tells the compiler that a branch on it keeps the warp together.
__device__ __forceinline__ bool uniform(bool holds) { return __any_sync(kAllLanes, holds); }

/// Barriers.
__device__ __forceinline__ bool anyInBlock(bool holds) { return uniform(__syncthreads_or(holds)); }
__device__ __forceinline__ bool allInBlock(bool holds) { return uniform(__syncthreads_and(holds)); }

template <class Number> __device__ __forceinline__ Number warpSum(Number number) {
#pragma unroll
  for (int distance = 16; distance > 0; distance /= 2) number += __shfl_xor_sync(kAllLanes, number, distance);
  return number;
}

/// Lies in shared memory. A barrier goes between `put` and `total`, which is the same in all threads.
template <int Warps> struct alignas(16) BlockSum {
  __device__ __forceinline__ void put(float ofThread) {
    const float ofWarp = warpSum(ofThread);
    if (laneIndex() == 0) parts[warpIndex()] = ofWarp;
  }
  __device__ __forceinline__ float total() const {
    float sum = parts[0];
#pragma unroll
    for (int warp = 1; warp < Warps; ++warp) sum += parts[warp];
    return sum;
  }

  float parts[Warps];
};

__device__ __forceinline__ unsigned warpMaximum(unsigned number) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(kAllLanes, number);
#else
#pragma unroll
  for (int distance = 16; distance > 0; distance /= 2)
    number = ::umax(number, __shfl_xor_sync(kAllLanes, number, distance));
  return number;
#endif
}

__device__ __forceinline__ unsigned warpUnion(unsigned bits) {
#if __CUDA_ARCH__ >= 800
  return __reduce_or_sync(kAllLanes, bits);
#else
#pragma unroll
  for (int distance = 16; distance > 0; distance /= 2) bits |= __shfl_xor_sync(kAllLanes, bits, distance);
  return bits;
#endif
}

__device__ __forceinline__ unsigned long long warpUnion(unsigned long long bits) {
  const unsigned long long high = warpUnion(static_cast<unsigned>(bits >> 32));
  return high << 32 | warpUnion(static_cast<unsigned>(bits));
}

} // namespace matrix
} // namespace approxcc

#endif
