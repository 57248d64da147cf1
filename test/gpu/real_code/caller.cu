#include "driver.cuh"

#define ORDER 7
__device__ double profile(double x);
static __device__ double weight(double x) { return 2 + x; }

#pragma approx error(0.5 %) range(x, 0.5, 2)
__device__ double weighted(double x) { return weight(x) * profile(x); }
__global__ void weighAll(double* x) { x[threadIdx.x] = weighted(x[threadIdx.x]); }

int main() {
  double* x = evenlySpaced<double>(150, 0.5, 2);
  weighAll<<<1, 150>>>(x);
  print("weighted", x, 150);
}
