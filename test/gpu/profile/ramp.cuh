// A region whose every call the tests can predict, and a kernel's worth of calls to it.
#pragma once

#ifndef THREADS
#define THREADS 100003
#endif

constexpr int kSteps = 40;
constexpr int kThreads = THREADS;

#ifdef RAMP_IS_EXTERNAL
__device__ float ramp(float x, int step);
#else
#include "ramp_region.cuh"
#endif

/// In [1, 2), but for four calls of the whole run.
__host__ __device__ inline float inputOf(int thread, int step) {
  if (step == 17 && thread < 4) {
    const float planted[] = {-5, 9, INFINITY, NAN};
    return planted[thread];
  }
  return 1 + (unsigned(step * kThreads + thread) * 2654435761U >> 16) / 65536.0f;
}

/// Lanes diverge, and each call's result is checked, since recording must not change it.
__device__ inline void callRamp(int thread, int step, int* wrong) {
  if (thread >= kThreads) return;
  const float x = inputOf(thread, step);
  const float y = thread % 3 == 0 ? ramp(x, step) : -ramp(x, step);
  if (isfinite(x) && fabsf(y) != fabsf(2 * x + step)) atomicAdd(wrong, 1);
}
