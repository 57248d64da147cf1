// A cooperative launch's largest grid is that of the kernel's occupancy, which 32 registers keep.
// RUN: nvcc -arch=sm_90 -cubin -Xptxas -v %s -o %t.cubin 2>&1 | FileCheck %s
// RUN: approxcc -arch=sm_90 -cubin -Xptxas -v %s -o %t.cubin 2>&1 | FileCheck %s
// RUN: cuobjdump -sass %t.cubin | grep HMMA > /dev/null
// CHECK: Used {{([12][0-9]|3[0-2])}} registers
#include <cooperative_groups.h>

#pragma approx range(v, 1, 2)
__device__ float total(const float* v) {
  float sum = 0;
#pragma unroll 1
  for (int k = 0; k < 48; ++k)
    for (int j = 1; j <= 16; ++j) sum += expf(v[k] * j / 128);
  return sum;
}

__global__ void sweep(const float* x, float* y) {
  y[threadIdx.x] = total(x + threadIdx.x);
  cooperative_groups::this_grid().sync();
}
