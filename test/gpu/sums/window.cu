// `window LEVELS` reads a level in each row, and prints the weight of them all for each of many centres.
#include "gather.cuh"

__global__ void gather(const float* places, int count, float* sums) {
  float sum = 0;
  const float centre = threadIdx.x / 8.f;
  for (int i = 0; i < count; ++i) {
    const float offset = places[i] - centre;
#pragma approx name(row) error(0.1 %) technique(math)
    for (int k = 0; k < 16; ++k) sum += expf(-0.5f * (offset + k / 16.f) * (offset + k / 16.f));
  }
  sums[threadIdx.x] = sum;
}
