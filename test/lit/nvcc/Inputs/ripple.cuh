#pragma once

#pragma approx error(5%) range(x, 0, 1) range(damping, 0.5, 1)
__device__ inline float ripple(float x, float damping) {
  float sum = 0;
  for (int k = 1; k <= 48; ++k) sum += cosf(3 * x * k / 48) * expf(-damping * k / 48);
  return sum;
}
