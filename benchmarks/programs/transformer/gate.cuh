// The gated product swish(gate) × value, and its gradients. A token's row is [gate, value][width].
#pragma once

#include "team.cuh"

#include <cuda_bf16.h>

#pragma approx metric(max_abs) error(0.01) range(x, -10, 10)
__device__ inline float swish(float x) { return x / (1 + expf(-x)); }

#pragma approx metric(max_abs) error(0.01) range(x, -10, 10)
__device__ inline float swishSlope(float x) {
  const float logistic = 1 / (1 + expf(-x));
  return logistic * (1 + x * (1 - logistic));
}

/// A thread takes two neighbours, so `pairs` is half the width.
__global__ void gate(const __nv_bfloat162* __restrict__ input, __nv_bfloat162* __restrict__ output,
                     int tokens, int pairs) {
  const int i = itemIndex();
  if (i >= tokens * pairs) return;
  const int at = i + i / pairs * pairs;
  const float2 gates = __bfloat1622float2(input[at]), values = __bfloat1622float2(input[at + pairs]);
  output[i] = __floats2bfloat162_rn(swish(gates.x) * values.x, swish(gates.y) * values.y);
}

__global__ void gateBackward(const __nv_bfloat162* __restrict__ input,
                             const __nv_bfloat162* __restrict__ outputGradient,
                             __nv_bfloat162* __restrict__ inputGradient, int tokens, int pairs) {
  const int i = itemIndex();
  if (i >= tokens * pairs) return;
  const int at = i + i / pairs * pairs;
  const float2 gates = __bfloat1622float2(input[at]), values = __bfloat1622float2(input[at + pairs]);
  const float2 gradient = __bfloat1622float2(outputGradient[i]);
  inputGradient[at] = __floats2bfloat162_rn(gradient.x * values.x * swishSlope(gates.x),
                                            gradient.y * values.y * swishSlope(gates.y));
  inputGradient[at + pairs] = __floats2bfloat162_rn(gradient.x * swish(gates.x), gradient.y * swish(gates.y));
}
