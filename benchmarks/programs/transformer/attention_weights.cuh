// Turns attention's scores into weights, and takes gradients back through that. Tables are [z][i][j], where z
// counts the heads of all sequences, and a team takes one row i. Each row ends at j = i. `clearsFuture` zeroes
// the rest of it, for products that read it all.
#pragma once

#include "team.cuh"

#pragma approx metric(max_rel) error(1 %) range(belowLargest, -30, 0)
__device__ inline float attentionWeight(float belowLargest) { return expf(belowLargest); }

__device__ inline void clearFuture(const Team& team, float* row, int i, int context) {
  for (int j = i + 1 + team.lane; j < context; j += team.size) row[j] = 0;
}

/// Adds the position bias and takes the softmax, in place.
__global__ void weighScores(float* __restrict__ table, const float* __restrict__ positionBias, int rows,
                            int context, int heads, bool clearsFuture) {
  const Team team;
  if (team.row >= rows) return;
  const int i = team.row % context;
  float* row = table + team.row * context;
  const float* bias = positionBias + team.row / context % heads * context;
  float largest = -INFINITY, sum = 0;
#pragma unroll 4
  for (int j = team.lane; j <= i; j += team.size) largest = fmaxf(largest, row[j] + bias[i - j]);
  largest = team.largest(largest);
#pragma unroll 4
  for (int j = team.lane; j <= i; j += team.size) {
    const float weight = attentionWeight(row[j] + bias[i - j] - largest);
    row[j] = weight;
    sum += weight;
  }
  const float share = 1 / team.sum(sum);
#pragma unroll 4
  for (int j = team.lane; j <= i; j += team.size) row[j] *= share;
  if (clearsFuture) clearFuture(team, row, i, context);
}

/// Turns the weights' gradient into the scores', in place.
__global__ void weighScoresBackward(const float* __restrict__ weightTable, float* __restrict__ gradientTable,
                                    int rows, int context, bool clearsFuture) {
  const Team team;
  if (team.row >= rows) return;
  const int i = team.row % context;
  const float* weights = weightTable + team.row * context;
  float* gradients = gradientTable + team.row * context;
  float mean = 0;
#pragma unroll 4
  for (int j = team.lane; j <= i; j += team.size) mean += weights[j] * gradients[j];
  mean = team.sum(mean);
#pragma unroll 4
  for (int j = team.lane; j <= i; j += team.size) gradients[j] = weights[j] * (gradients[j] - mean);
  if (clearsFuture) clearFuture(team, gradients, i, context);
}

/// Slice blockIdx.y of the position bias's gradient: sums along the diagonals of the scores' gradient.
__global__ void positionBiasGradient(const float* __restrict__ gradientTable, float* __restrict__ slices,
                                     int sliceStride, int batch, int context, int heads) {
  const int entry = itemIndex();
  if (entry >= heads * context) return;
  const int head = entry / context, distance = entry % context;
  float sum = 0;
  for (int i = blockIdx.y; i < context; i += gridDim.y) {
    if (i < distance) continue;
#pragma unroll 8
    for (int sequence = 0; sequence < batch; ++sequence)
      sum += gradientTable[((sequence * heads + head) * context + i) * context + i - distance];
  }
  slices[blockIdx.y * sliceStride + entry] = sum;
}
