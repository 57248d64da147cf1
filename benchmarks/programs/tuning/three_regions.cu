// A heavy region, a trivially cheap one, and one whose error the program amplifies.
#include "driver.h"

/// Where a damped pendulum is after one second.
#pragma approx metric(l2) range(angle, 0, 1) range(damping, 0, 1)
__device__ float heavy(float angle, float damping) {
  float speed = 0;
  for (int step = 0; step < 400; ++step) {
    speed -= 0.0025f * (sinf(angle) + damping * speed);
    angle += 0.0025f * speed;
  }
  return angle;
}

#pragma approx metric(l2) range(x, 0, 1)
__device__ float cheap(float x) { return 0.5f * x + 0.25f; }

/// The mean of exp(x t) over t from 0 to 1.
#pragma approx metric(l2) range(x, 0, 1)
__device__ float amplified(float x) {
  float sum = 0;
  for (int step = 0; step < 100; ++step) sum += expf(x * (step + 0.5f) / 100);
  return sum / 100;
}

__global__ void combine(const float* inputs, float* results, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const float x = inputs[i];
  const float y = inputs[count + i];
  // Nearly all of the third region's value cancels.
  results[i] = heavy(x, y) + cheap(x) + 30 * (amplified(y) - 1 - y / 2 - y * y / 6);
}

int main(int, char** arguments) {
  return drive(arguments, 2, [](const float* inputs, float* results, int count) {
    combine<<<(count + 255) / 256, 256>>>(inputs, results, count);
  });
}
