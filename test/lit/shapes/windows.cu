// Fixed windows of loads: a 5x5 stencil with clamped edges, and a row of shared memory.
// RUN: %regions
// RUN: %compiles
// BUILD-COUNT-2: is approximated
#include "Inputs/program.h"

__global__ void blur(const float* __restrict__ in, float* out, int width, int height) {
  const int x = threadIdx.x, y = blockIdx.x;
  // CHECK:      blur: unfitted
  // CHECK-NEXT:   inputs in[min(max(y - 2, 0), height - 1) * width + min(max(x - 2, 0), width - 1)],
  // CHECK-SAME:   in[min(max(y + 2, 0), height - 1) * width + min(max(x + 2, 0), width - 1)]{{$}}
  // CHECK-NEXT:   outputs out[y * width + x]
#pragma approx error(2%) range(in, 1, 2)
  {
    float sum = 0;
    for (int dy = -2; dy <= 2; ++dy)
      for (int dx = -2; dx <= 2; ++dx)
        sum += in[min(max(y + dy, 0), height - 1) * width + min(max(x + dx, 0), width - 1)] * expf(-0.1f * (dx * dx + dy * dy));
    out[y * width + x] = sqrtf(sum);
  }
}

__global__ void smooth(const float* in, float* out) {
  __shared__ float row[kBlock + 2];
  row[threadIdx.x + 1] = in[threadNumber()];
  if (threadIdx.x < 2) row[threadIdx.x * (kBlock + 1)] = 1.5f;
  __syncthreads();
  float result;
  // CHECK:      smooth: unfitted
  // CHECK-NEXT:   inputs row[threadIdx.x], row[threadIdx.x + 1], row[threadIdx.x + 2]
  // CHECK-NEXT:   outputs result
#pragma approx error(2%) range(row, 1, 2)
  result = cbrtf(row[threadIdx.x] * row[threadIdx.x + 1] * row[threadIdx.x + 2]);
  out[threadNumber()] = result;
}

int main() {
  float *blurred = untouched(), *smoothed = untouched();
  blur<<<kBlocks, kBlock>>>(between(1, 2), blurred, kBlock, kBlocks);
  smooth<<<kBlocks, kBlock>>>(between(1, 2), smoothed);
  approximate("blur", blurred), approximate("smooth", smoothed);
}
