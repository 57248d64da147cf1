// A cubic's root by Newton's method. Rare calls start where the slope is nearly 0, and diverge.
#include "driver.h"

#pragma approx metric(l2) error(0.1 %) range(a, 0, 20) range(b, 0, 20) range(c, 0, 20) range(d, -600, -200)  \
    range(start, 0, 10)
__device__ float root(float a, float b, float c, float d, float start) {
  float x = start;
  for (int step = 0; step < 20; ++step) x -= (((a * x + b) * x + c) * x + d) / ((3 * a * x + 2 * b) * x + c);
  return x;
}

__global__ void solve(const float* inputs, float* roots, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  roots[i] = root(20 * inputs[i], 20 * inputs[count + i], 20 * inputs[2 * count + i],
                  -600 + 400 * inputs[3 * count + i], 10 * inputs[4 * count + i]);
}

int main(int, char** arguments) {
  return drive(arguments, 5, [](const float* inputs, float* roots, int count) {
    solve<<<(count + 255) / 256, 256>>>(inputs, roots, count);
  });
}
