// `outlier POINTS` reads a place in each row, and prints a sum over them for each of many shifts.
#include "gather.cuh"

__global__ void gather(const float* places, int count, float* sums) {
  float sum = 0;
  for (int i = 0; i < count; ++i) {
    const float x = places[i] + threadIdx.x * 1e-3f;
    // A term near 9 is far larger than the sum, and undoes it.
#pragma approx name(term) error(1 %) technique(table)
    sum += (2 + sinf(3 * x)) * 1e-3f - 8 * expf(-4 * (x - 9) * (x - 9));
  }
  sums[threadIdx.x] = sum;
}
