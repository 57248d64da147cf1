// Lanes of one warp call two models of one shape, and one model from two places, on different branches.
// Compiled twice for -rdc, once with -DOTHER_UNIT. Prints the largest difference from whole-warp calls.
#include "models.h"

#include <cmath>
#include <cstdio>

template <class Model> static __device__ __forceinline__ float call(float x) {
  const float in[] = {x, 2.5f - x, x, 1};
  float out;
  return Model::run(in, &out) ? out : NAN;
}

__device__ float inOtherUnit(float x);

#if defined(OTHER_UNIT) || !defined(__CUDACC_RDC__)
__device__ __noinline__ float inOtherUnit(float x) { return call<first::Call>(x); }
#endif

#ifndef OTHER_UNIT
constexpr int kThreads = 256;

__global__ void compare(float* differences) {
  const float x = 0.5f + 1.5f * threadIdx.x / kThreads;
  const float a = call<first::Call>(x), b = call<second::Call>(x);
  // The first warp takes one branch as a whole.
  const unsigned branch = threadIdx.x * (threadIdx.x / 32) / 3;
  float* own = differences + 3 * threadIdx.x;
  own[0] = branch % 2 ? call<first::Call>(x) - a : call<second::Call>(x) - b;
  own[1] = branch % 3 ? a - call<first::Call>(x) : 2 * (call<first::Call>(x) - a);
  own[2] = branch % 2 ? inOtherUnit(x) - a : 2 * (a - inOtherUnit(x));
}

int main() {
  float host[3 * kThreads], *differences, largest = 0;
  if (cudaMalloc(&differences, sizeof host) != cudaSuccess) return 1;
  compare<<<1, kThreads>>>(differences);
  if (cudaGetLastError() != cudaSuccess) return 1;
  if (cudaMemcpy(host, differences, sizeof host, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  for (const float difference : host)
    largest = std::isnan(difference) ? INFINITY : std::fmax(largest, std::fabs(difference));
  std::printf("%g\n", largest);
}
#endif
