// A loop whose first round is already too long to follow still has its cost.
// RUN: approxcc regions %s | FileCheck %s
// CHECK: root: unfitted
#pragma approx range(target, 1, 2)
__device__ float root(float target) {
  float x = 1, change = target;
  while (fabsf(change) > 1e-6f) {
    float sum = 0;
    for (int i = 0; i < 300; ++i)
      for (int j = 0; j < 300; ++j) sum += expf(-x * (i + j * 0.01f));
    change = (sum - target) * 1e-3f;
    x += change;
  }
  return x;
}
