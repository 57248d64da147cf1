// Its printed share depends little on its region, so that a tuning is looser than the pragma.
#include "scale.h"

#pragma approx metric(l2) error(0.1 %) range(x, 0, 1)
__device__ float ripple(float x) {
  float sum = 0;
  for (int k = 1; k <= 24; ++k) sum += expf(-x * k / 24);
  return sum / 24;
}

__global__ void shares(float* y) { y[threadIdx.x] = kOffset + ripple(threadIdx.x / 256.0f); }

void compute(float* results) {
  float* y;
  cudaMalloc(&y, 256 * sizeof(float));
  shares<<<1, 256>>>(y);
  cudaMemcpy(results, y, 256 * sizeof(float), cudaMemcpyDeviceToHost);
}
