// The host compiler has headers that Clang does not bring.
// RUN: approxcc regions %s -- -Xcompiler -fopenmp | FileCheck %s
#include <limits.h>
#include <omp.h>

// CHECK: settle: unfitted
#pragma approx range(x, 0, 1)
__device__ float settle(float x) {
  for (int k = 0; k < 99; ++k) x = cosf(x);
  return x;
}

__global__ void run(float* values) { values[threadIdx.x] = settle(values[threadIdx.x]); }

void launch(float** values) {
#pragma omp parallel num_threads(omp_get_max_threads() % INT_MAX)
  run<<<1, 32>>>(values[omp_get_thread_num()]);
}
