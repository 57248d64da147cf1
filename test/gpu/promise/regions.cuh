// Regions on which a model can meet an average and yet be far off for some calls. Each has one input or two.
#pragma once
#include <cmath>

// Its values span twenty decades.
#pragma approx range(heat, 0.2, 4) range(barrier, 1, 9)
__host__ __device__ float reaction(float heat, float barrier) {
  float rate = 0;
  for (int level = 0; level < 24; ++level)
    rate += expf(-(barrier + 0.05f * level) / heat) * sqrtf(heat + level);
  return rate;
}

// It fades to nothing, under a tight budget.
#pragma approx error(0.2 %) range(distance, 0.2, 15) range(width, 0.5, 2)
__host__ __device__ double screened(double distance, double width) {
  double field = 0;
  for (int ring = 0; ring < 16; ++ring) field += exp(-hypot(distance, 0.1 * ring * width)) / (1 + ring);
  return field;
}

// Some values of its inputs mean something else.
#pragma approx range(growth, -0.5, 1) range(time, 1, 3)
__host__ __device__ float stock(float growth, float time) {
  if (growth == 0.25f) return -1;
  if (growth * time == 1.5f || sqrtf(time) == 1.25f || logf(time) == 0) return -2;
  if (fmaxf(growth, 0.1f) / time == 0.125f) return -3;
  if (floorf(time) == time && -growth > 0.3) return -4;
  if ((static_cast<int>(time * 4) & 3) == 1 && static_cast<int>(time * 8) % 3 == 0 && growth == 0) return -5;
  if (fabsf((growth < 0 ? time : growth) - 2.875f) <= 1e-7f) return -6;
  float total = 0;
  for (int k = 0; k < 24; ++k) total += expf(growth * time * k / 24);
  return total;
}

// A line that is far narrower than the distance between even samples.
#pragma approx range(frequency, 10, 2000000) range(depth, 1, 2)
__host__ __device__ float absorption(float frequency, float depth) {
  const float offset = (frequency - 60.4f) * 20;
  return depth * (2 + cosf(frequency * 1e-6f)) + 900 * expf(-offset * offset);
}

// A step of an oscillator, which a caller repeats.
#pragma approx range(place, -2, 2) range(pace, -3, 3)
__host__ __device__ void advance(float& place, float& pace) {
  float x = place, v = pace;
  for (int k = 0; k < 8; ++k) v -= (x + 0.5f * x * x * x) / 800, x += v / 800;
  place = x, pace = v;
}

// These two are profiled.
#pragma approx
__host__ __device__ float filter(float pitch) {
  float gain = 0;
  for (int k = 0; k < 16; ++k) gain += 1 / (0.1f + (pitch - 3 - 0.05f * k) * (pitch - 3 - 0.05f * k));
  return gain;
}

#pragma approx metric(l2)
__host__ __device__ float spread(float bid, float ask) { return bid * log1pf(expf(20 * (ask / bid - 1))); }
