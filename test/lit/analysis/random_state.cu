// RUN: approxcc regions %s | FileCheck %s
// Not every toolkit has cuRAND, so this stands in for its header, as a system header like it.
# 1 "curand_kernel.h" 3
struct curandState { unsigned value; };
__device__ float curand_normal(curandState* state);
# 7 "random_state.cu"

#pragma approx
__device__ float step(float x, curandState* state) {
  // CHECK: random_state.cu:11:14: it calls 'curand_normal', which is a use of random state
  return x * curand_normal(state);
}
