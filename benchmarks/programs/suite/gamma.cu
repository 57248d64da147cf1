// The regularised lower incomplete gamma function, P(a, x).
#include "../../harness/cuda/run.h"

constexpr int kMaxTerms = 100;
constexpr float kTolerance = 1e-6f;

/// The sum of x^n / (a (a + 1) ... (a + n)), which converges quickly for x < a + 1.
__device__ float series(float a, float x) {
  float term = 1 / a, sum = term;
  for (int n = 1; n < kMaxTerms && term > kTolerance * sum; ++n) {
    term *= x / (a + n);
    sum += term;
  }
  return sum;
}

/// Legendre's continued fraction for the upper function, by Steed's method. It converges quickly for other x.
__device__ float fraction(float a, float x) {
  float denominator = x + 1 - a;
  float ratio = 1 / denominator, change = ratio, value = ratio;
  for (int n = 1; n < kMaxTerms; ++n) {
    denominator += 2;
    ratio = 1 / (denominator + n * (a - n) * ratio);
    change *= denominator * ratio - 1;
    value += change;
    if (fabsf(change) < kTolerance * value) break;
  }
  return value;
}

#pragma approx metric(l2) range(a, 1, 10) range(x, 0.01, 20)
__device__ float incompleteGamma(float a, float x) {
  const float factor = expf(a * logf(x) - x - lgammaf(a));
  return x < a + 1 ? factor * series(a, x) : 1 - factor * fraction(a, x);
}

__global__ void evaluateAll(const float2* arguments, float* values, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const float2 argument = arguments[i];
  values[i] = incompleteGamma(argument.x, argument.y);
}

int main(int argc, char** argv) {
  harness::Run run(argc, argv);
  const float2* arguments = run.input(
      [](harness::Random& random) { return float2{random.between(1, 10), random.between(0.01, 20)}; });
  float* values = harness::allocate<float>(run.calls);
  run.measure(values, [&](int threads) {
    evaluateAll<<<run.blocks(threads), threads>>>(arguments, values, run.calls);
  });
}
