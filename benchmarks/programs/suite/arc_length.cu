// The length of the arc (a cos t, b sin t) of an ellipse from t = 0 to an angle, by Gauss-Legendre quadrature.
#include "../../harness/cuda/run.h"

constexpr int kPanels = 4;

/// Eight points on each panel.
template <class Function> __device__ float integrate(Function f, float end) {
  constexpr float kNodes[] = {0.18343464f, 0.52553241f, 0.79666648f, 0.96028986f};
  constexpr float kWeights[] = {0.36268378f, 0.31370665f, 0.22238103f, 0.10122854f};
  const float half = end / (2 * kPanels);
  float sum = 0;
  for (int panel = 0; panel < kPanels; ++panel) {
    const float middle = (2 * panel + 1) * half;
#pragma unroll
    for (int k = 0; k < 4; ++k)
      sum += kWeights[k] * (f(middle - half * kNodes[k]) + f(middle + half * kNodes[k]));
  }
  return half * sum;
}

#pragma approx metric(l2) range(a, 0.5, 2) range(b, 0.5, 2) range(angle, 0, 3.1416)
__device__ float arcLength(float a, float b, float angle) {
  const auto speed = [=](float t) {
    const float sine = __sinf(t); // It is accurate up to pi.
    return sqrtf(b * b + (a * a - b * b) * sine * sine);
  };
  return integrate(speed, angle);
}

__global__ void measureAll(const float2* axes, const float* angles, float* lengths, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const float2 ellipse = axes[i];
  lengths[i] = arcLength(ellipse.x, ellipse.y, angles[i]);
}

int main(int argc, char** argv) {
  harness::Run run(argc, argv);
  const float2* axes = run.input(
      [](harness::Random& random) { return float2{random.between(0.5, 2), random.between(0.5, 2)}; });
  const float* angles = run.input([](harness::Random& random) { return random.between(0, M_PI); });
  float* lengths = harness::allocate<float>(run.calls);
  run.measure(lengths, [&](int threads) {
    measureAll<<<run.blocks(threads), threads>>>(axes, angles, lengths, run.calls);
  });
}
