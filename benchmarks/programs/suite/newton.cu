// Finds a root of each of many cubics, a x³ + b x² + c x + d, by Newton's method.
#include "../../harness/cuda/run.h"

constexpr int kMaxSteps = 20;
constexpr float kTolerance = 1e-5f;

// Rare calls start where the slope is nearly 0, are thrown far out, and have not come back by the last step.
#pragma approx metric(l1) range(a, 0, 20) range(b, 0, 20) range(c, 0, 20) range(d, -600, -200) range(x, 0, 10)
__device__ void solveCubic(float a, float b, float c, float d, float x, float* root) {
  for (int step = 0; step < kMaxSteps; ++step) {
    const float change = (((a * x + b) * x + c) * x + d) / ((3 * a * x + 2 * b) * x + c);
    x -= change;
    if (fabsf(change) < kTolerance * fabsf(x)) {
      *root = x;
      return;
    }
  }
  *root = x;
}

__global__ void solveAll(const float4* cubics, const float* guesses, float* roots, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const float4 cubic = cubics[i];
  solveCubic(cubic.x, cubic.y, cubic.z, cubic.w, guesses[i], &roots[i]);
}

int main(int argc, char** argv) {
  harness::Run run(argc, argv);
  const float4* cubics = run.input([](harness::Random& random) {
    return float4{random.between(0, 20), random.between(0, 20), random.between(0, 20),
                  random.between(-600, -200)};
  });
  const float* guesses = run.input([](harness::Random& random) { return random.between(0, 10); });
  float* roots = harness::allocate<float>(run.calls);
  run.measure(roots, [&](int threads) {
    solveAll<<<run.blocks(threads), threads>>>(cubics, guesses, roots, run.calls);
  });
}
