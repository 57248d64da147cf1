// Constant tables are part of a region. Values in constant or global memory, and thread indices, are inputs.
// RUN: %regions
#include "Inputs/program.h"

__device__ const float kWeights[4] = {0.4f, 0.3f, 0.2f, 0.1f};
namespace settings {
__constant__ float gain;
__device__ float terms[3];
} // namespace settings

// CHECK:      weighted: unfitted
// CHECK-NEXT:   inputs x{{$}}
#pragma approx error(2%) range(x, 0, 1)
__device__ float weighted(float x) {
  static const int kOrder[4] = {3, 1, 0, 2};
  float sum = 0;
  for (const int k : kOrder) sum += kWeights[k] * expf(-k * x);
  return sum;
}

// CHECK:      polynomial: unfitted
// CHECK-NEXT:   inputs x, gain, terms[0], terms[1], terms[2]
#pragma approx error(2%) range(x, 0, 1) range(gain, 1, 2) range(terms, 1, 2)
__device__ float polynomial(float x) {
  using settings::terms;
  return settings::gain + terms[0] + x * (terms[1] + x * terms[2]);
}

// CHECK:      ramp: unfitted
// CHECK-NEXT:   inputs x, threadIdx.x
#pragma approx error(2%) range(x, 0, 1) range(threadIdx.x, 0, kBlock - 1)
__device__ float ramp(float x) { return sqrtf(1 + x + threadIdx.x / 64.0f); }

__global__ void run(const float* x, float* out) {
  const int i = threadNumber();
  out[i] = weighted(x[i]);
  out[kCount + i] = ramp(x[i]);
}
__global__ void runPolynomial(const float* x, float* out) { out[threadNumber()] = polynomial(x[threadNumber()]); }

float* withSettings(const float* x, float gain, float term) {
  const float terms[3] = {term, 1.5f, term};
  check(cudaMemcpyToSymbol(settings::gain, &gain, sizeof gain));
  check(cudaMemcpyToSymbol(settings::terms, terms, sizeof terms));
  float* out = untouched();
  runPolynomial<<<kBlocks, kBlock>>>(x, out);
  return out;
}

int main() {
  float *x = between(0, 1), *out = untouched(2 * kCount);
  run<<<kBlocks, kBlock>>>(x, out);
  approximate("table", out), approximate("thread", out + kCount);
  approximate("first", withSettings(x, 1.1f, 1.2f)), approximate("changed", withSettings(x, 1.9f, 1.8f));
  exact("beyond", withSettings(x, 1.5f, 5));
}
