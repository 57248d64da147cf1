// Layer normalisation and its gradients. A team takes one token.
#pragma once

#include "team.cuh"

#include <cuda_bf16.h>

#pragma approx metric(max_rel) error(0.5 %) range(variance, 1e-4, 1e3, log)
__device__ inline float inverseDeviation(float variance) { return rsqrtf(variance + 1e-5f); }

/// What the backward pass needs of a normalisation, and its result.
struct Normalised {
  float* standard; // With mean 0 and variance 1.
  float* factor;   // The inverse deviation of each token.
  __nv_bfloat16* output;
};

__global__ void normalise(const float* __restrict__ input, const float* __restrict__ gain,
                          const float* __restrict__ bias, Normalised to, int tokens, int width) {
  const Team team;
  if (team.row >= tokens) return;
  const int start = team.row * width;
  float sum = 0, squares = 0;
  for (int i = team.lane; i < width; i += team.size) sum += input[start + i];
  const float mean = team.sum(sum) / width;
  for (int i = team.lane; i < width; i += team.size)
    squares += (input[start + i] - mean) * (input[start + i] - mean);
  const float factor = inverseDeviation(team.sum(squares) / width);
  if (team.lane == 0) to.factor[team.row] = factor;
  for (int i = team.lane; i < width; i += team.size) {
    const float standard = (input[start + i] - mean) * factor;
    to.standard[start + i] = standard;
    to.output[start + i] = __float2bfloat16(standard * gain[i] + bias[i]);
  }
}

/// Adds the input's gradient to the residual stream's, and keeps a copy of that in bf16.
__global__ void normaliseBackward(const float* __restrict__ outputGradient, const float* __restrict__ gain,
                                  const float* __restrict__ standard, const float* __restrict__ factors,
                                  float* __restrict__ streamGradient, __nv_bfloat16* __restrict__ narrowCopy,
                                  int tokens, int width) {
  const Team team;
  if (team.row >= tokens) return;
  const int start = team.row * width;
  float sum = 0, alignment = 0;
  for (int i = team.lane; i < width; i += team.size) {
    const float gradient = outputGradient[start + i] * gain[i];
    sum += gradient;
    alignment += gradient * standard[start + i];
  }
  const float mean = team.sum(sum) / width, meanAlignment = team.sum(alignment) / width;
  for (int i = team.lane; i < width; i += team.size) {
    const float gradient = outputGradient[start + i] * gain[i] - mean - standard[start + i] * meanAlignment;
    const float total = streamGradient[start + i] + factors[team.row] * gradient;
    streamGradient[start + i] = total;
    narrowCopy[start + i] = __float2bfloat16(total);
  }
}

/// Slice blockIdx.y of the gain's and the bias's gradients.
__global__ void normParameterGradients(const float* __restrict__ outputGradient,
                                       const float* __restrict__ standard, float* __restrict__ gainSlices,
                                       float* __restrict__ biasSlices, int sliceStride, int tokens,
                                       int width) {
  const int i = itemIndex();
  if (i >= width) return;
  float gain = 0, bias = 0;
#pragma unroll 8
  for (int token = blockIdx.y; token < tokens; token += gridDim.y) {
    gain += outputGradient[token * width + i] * standard[token * width + i];
    bias += outputGradient[token * width + i];
  }
  gainSlices[blockIdx.y * sliceStride + i] = gain;
  biasSlices[blockIdx.y * sliceStride + i] = bias;
}
