// Lion, which moves each weight by the sign of its momentum, and the learning rate's schedule.
#pragma once

#include "team.cuh"

#include <cuda_bf16.h>

/// Rises over the first twentieth of the steps, then falls in a straight line.
inline float learningRate(float peak, int step, int steps) {
  const int warmUp = std::max(steps / 20, 1);
  return step < warmUp ? peak * (step + 1) / warmUp : peak * (steps - step) / (steps - warmUp);
}

/// The first `matrixCount` weights are matrices: they decay, and have a copy in bf16. The rest are gains and
/// biases, which are larger and so move faster.
__global__ void stepBySign(float* __restrict__ weights, float* __restrict__ momenta,
                           const float* __restrict__ gradients, __nv_bfloat16* __restrict__ narrowCopy,
                           int count, int matrixCount, float rate) {
  constexpr float kStepBlend = 0.9f, kMomentumBlend = 0.99f, kDecay = 0.5f, kVectorSpeed = 5;
  const int i = itemIndex();
  if (i >= count) return;
  const float direction = kStepBlend * momenta[i] + (1 - kStepBlend) * gradients[i];
  const float sign = direction > 0 ? 1 : direction < 0 ? -1 : direction; // NaN must show in the loss.
  momenta[i] = kMomentumBlend * momenta[i] + (1 - kMomentumBlend) * gradients[i];
  const float weight =
      weights[i] - rate * (i < matrixCount ? sign + kDecay * weights[i] : kVectorSpeed * sign);
  weights[i] = weight;
  if (i < matrixCount) narrowCopy[i] = __float2bfloat16(weight);
}

__global__ void narrow(const float* __restrict__ wide, __nv_bfloat16* __restrict__ narrowCopy, int count) {
  const int i = itemIndex();
  if (i < count) narrowCopy[i] = __float2bfloat16(wide[i]);
}
