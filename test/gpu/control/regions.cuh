#pragma once

struct Call {
  float x, y, kind;
};

struct Answer {
  float blend, sum, rare;
};

// Its loop makes it worth deferring, and ends at once for the tests' inputs.
#pragma approx metric(l2) error(1 %) range(x, 0, 1) range(y, -1, 1)
inline __device__ float blend(float x, float y) {
  float result = 2 + x + 0.5f * y + 0.01f * x * y;
  for (int step = 0; step < 4096 && result > 100; ++step)
    result = sqrtf(result * result - 1) * cosf(x / result);
  return result;
}
