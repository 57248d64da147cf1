// Regions that a whole block computes: which values count as the same in all its threads.
// RUN: approxcc regions %s -- -arch=sm_90 --approx-force | FileCheck %s
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

#define SUM(value, result)                                                                                   \
  {                                                                                                          \
    __shared__ float parts[64];                                                                              \
    parts[threadIdx.x] = cosf((value) * threadIdx.x);                                                        \
    __syncthreads();                                                                                         \
    if (threadIdx.x == 0) result = parts[1] + parts[2];                                                      \
  }

__device__ int lane() { return threadIdx.x % 32; }
__device__ void setTo(float* target, float value) { *target = value; }

__global__ void alike(const float* x, float* y, int count) {
  for (int item = blockIdx.x; item < count; item += gridDim.x) {
    float v = x[item], w;
    if (v < 0) v = -v;
    setTo(&w, v);
    // CHECK: alike: unfitted
    // CHECK-NEXT: inputs v, w, blockDim.x{{$}}
    // CHECK-NEXT: outputs y[item]{{$}}
#pragma approx
    SUM(v + w, y[item])
  }
}

__global__ void unlike(const float* x, float* y) {
  const float loaded = x[lane()];
  float decided = 1, written, counted = 0, later = 1;
  if (lane() == 3) decided = 2;
  setTo(&written, threadIdx.y);
  for (int k = 0; k < 9; ++k) {
    if (k == lane()) break;
    counted += 1;
  }
  const float ticket = atomicAdd(y, 1);
  for (int round = 0; round < 2; ++round) {
    // CHECK: unlike: refused
    // CHECK-DAG: 'loaded' may differ
    // CHECK-DAG: 'decided' may differ
    // CHECK-DAG: 'written' may differ
    // CHECK-DAG: 'counted' may differ
    // CHECK-DAG: 'ticket' may differ
    // CHECK-DAG: 'later' may differ
#pragma approx
    SUM(loaded + decided + written + counted + ticket + later, *y)
    later = threadIdx.x;
  }
}

// CHECK: given: refused
// CHECK-NEXT: 'own' may differ
// CHECK-NOT: 'common' may differ
#pragma approx
__device__ void given(float common, float own, float& y) SUM(common + own, y)
__global__ void gives(float x, float* y) {
  given(x, x, *y);
  given(x, threadIdx.x, *y);
}

__global__ void shuffled(const float* x, float* y) {
  cg::thread_block block = cg::this_thread_block();
  extern __shared__ float room[];
  float* const sums = room + 8;
  const int rank = block.thread_rank();
  const float v = x[blockIdx.x];
  // CHECK: shuffled: unfitted
  // CHECK-NEXT: inputs v, blockDim.x, blockDim.y, blockDim.z{{$}}
#pragma approx
  {
    float sum = cosf(v * rank);
    for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
    if (rank % 32 == 0) sums[rank / 32] = sum;
    cg::sync(block);
    if (rank == 0) y[blockIdx.x] = sums[0] + sums[1];
  }
}
