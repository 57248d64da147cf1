// How kernels share out their work, for blocks of 16 threads or of whole warps.
#pragma once

#include "../../harness/cuda/launch.h"

/// The threads that work on one row together: a warp, or the whole block if that is smaller.
struct Team {
  __device__ Team() : size(min(blockDim.x, 32)), lane(threadIdx.x % 32) {
    row = blockIdx.x * max(blockDim.x / 32, 1) + threadIdx.x / 32;
  }

  __device__ float sum(float value) const {
    for (int distance = size / 2; distance > 0; distance /= 2)
      value += __shfl_xor_sync(lanes(), value, distance);
    return value;
  }

  __device__ float largest(float value) const {
    for (int distance = size / 2; distance > 0; distance /= 2)
      value = fmaxf(value, __shfl_xor_sync(lanes(), value, distance));
    return value;
  }

  int size, lane, row;

private:
  __device__ unsigned lanes() const { return 0xffffffffu >> (32 - size); }
};

struct Grids {
  int threads; // In a block.

  int forItems(int items) const { return harness::blocksFor(items, threads); }
  int forRows(int rows) const { return harness::blocksFor(rows, std::max(threads / 32, 1)); }
};

__device__ inline int itemIndex() { return blockIdx.x * blockDim.x + threadIdx.x; }

/// A vector parameter's gradient is a sum over all tokens. It is taken in so many slices, which are then added
/// up: unlike atomic additions, that gives the same result in every run.
constexpr int kMostSlices = 128;

__global__ void addSlices(const float* __restrict__ slices, float* __restrict__ sums, int count,
                          int sliceCount) {
  const int i = itemIndex();
  if (i >= count) return;
  float sum = 0;
#pragma unroll 16
  for (int slice = 0; slice < sliceCount; ++slice) sum += slices[slice * count + i];
  sums[i] = sum;
}
