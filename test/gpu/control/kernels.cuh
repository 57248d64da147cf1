#pragma once

#include "regions.cuh"

__global__ void blendAll(const Call* calls, Answer* answers, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) answers[i].blend = blend(calls[i].x, calls[i].y);
}

__global__ void waitUntilSet(const volatile int* flag) {
  while (*flag == 0) {
  }
}

__global__ void setFlag(volatile int* flag) { *flag = 1; }

__global__ void splitAll(const Call* calls, Answer* answers, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const double x = calls[i].x;
  const int kind = static_cast<int>(calls[i].kind);
  double sum = 0;
#pragma approx name(split) metric(p99_rel) floor(0.5) error(5 %) range(x, 0, 1) range(kind, 0, 4)
  {
    sum = 1 + x + 0.1 * x * x + kind;
    if (kind == 4) answers[i].rare = 3 - x * x;
  }
  answers[i].sum = static_cast<float>(sum);
}
