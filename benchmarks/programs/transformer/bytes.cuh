// The model's two ends: bytes go in one-hot, and logits come out as a softmax cross-entropy.
#pragma once

#include "architecture.h"
#include "team.cuh"

#include <cuda_bf16.h>

/// This makes the embedding a dense layer like any other, gradient included.
__global__ void encodeOneHot(const unsigned char* __restrict__ bytes, __nv_bfloat16* __restrict__ oneHot,
                             int tokens) {
  const int i = itemIndex();
  if (i < tokens * kVocabulary)
    oneHot[i] = __float2bfloat16(bytes[i / kVocabulary] == i % kVocabulary ? 1 : 0);
}

#pragma approx metric(max_rel) error(1 %) range(belowLargest, -20, 0)
__device__ inline float likelihood(float belowLargest) { return expf(belowLargest); }

__device__ inline float largestLogit(const Team& team, const float* logits) {
  float largest = -INFINITY;
  for (int i = team.lane; i < kVocabulary; i += team.size) largest = fmaxf(largest, logits[i]);
  return team.largest(largest);
}

/// The gradient of the sum of the tokens' losses. The optimiser uses only signs, so a mean would change nothing.
__global__ void crossEntropyBackward(const float* __restrict__ allLogits,
                                     const unsigned char* __restrict__ targets,
                                     __nv_bfloat16* __restrict__ gradient, int tokens) {
  const Team team;
  if (team.row >= tokens) return;
  const float* logits = allLogits + team.row * kVocabulary;
  const float largest = largestLogit(team, logits);
  float sum = 0;
  for (int i = team.lane; i < kVocabulary; i += team.size) sum += likelihood(logits[i] - largest);
  const float share = 1 / team.sum(sum);
  for (int i = team.lane; i < kVocabulary; i += team.size)
    gradient[team.row * kVocabulary + i] =
        __float2bfloat16(likelihood(logits[i] - largest) * share - (i == targets[team.row] ? 1 : 0));
}

/// Each token's loss in nats. This judges the approximations, so it has none itself.
__global__ void crossEntropy(const float* __restrict__ allLogits, const unsigned char* __restrict__ targets,
                             float* __restrict__ losses, int tokens) {
  const Team team;
  if (team.row >= tokens) return;
  const float* logits = allLogits + team.row * kVocabulary;
  const float largest = largestLogit(team, logits);
  float sum = 0;
  for (int i = team.lane; i < kVocabulary; i += team.size) sum += expf(logits[i] - largest);
  sum = team.sum(sum);
  if (team.lane == 0) losses[team.row] = logf(sum) + largest - logits[targets[team.row]];
}
