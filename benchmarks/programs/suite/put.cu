// Prices American puts on a binomial tree, one a thread, and times the kernel.
//
//   approxcc put.cu -arch=sm_90 -o put && ./put
//
// `--outside SHARE` gives that share of the options a spot beyond the pragma's range.
#include "../../harness/cuda/run.h"

constexpr int kSteps = 128;

// The strike is 1. The tree stays in registers only if every index is a constant, so it shrinks in stages,
// each of which computes a few nodes more than it needs.
#pragma approx metric(l2) error(0.25 %) range(spot, 0.7, 1.3) range(years, 0.1, 2) range(rate, 0.01, 0.08)   \
    range(vol, 0.1, 0.6)
__device__ float put(float spot, float years, float rate, float vol) {
  constexpr int kStage = 16;
  const float jump = vol * sqrtf(years / kSteps);
  const float interest = expm1f(rate * years / kSteps);
  const float riseWeight = (interest - expm1f(-jump)) / (2 * sinhf(jump) * (1 + interest));
  const float fallWeight = 1 / (1 + interest) - riseWeight;
  const float rise = expf(jump);
  const float spacing = rise * rise;

  float value[kSteps + 1];
  float bottom = spot * expf(-kSteps * jump);
  float price = bottom;
#pragma unroll
  for (int node = 0; node <= kSteps; ++node) {
    value[node] = fmaxf(1 - price, 0);
    price *= spacing;
  }
#pragma unroll
  for (int nodes = kSteps; nodes > 0; nodes -= kStage) {
#pragma unroll 1
    for (int step = 0; step < kStage; ++step) {
      bottom *= rise;
      price = bottom;
#pragma unroll
      for (int node = 0; node < nodes; ++node) {
        value[node] = fmaxf(riseWeight * value[node + 1] + fallWeight * value[node], 1 - price);
        price *= spacing;
      }
    }
  }
  return value[0];
}

__global__ void priceAll(const float4* options, float* prices, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const float4 option = options[i];
  prices[i] = put(option.x, option.y, option.z, option.w);
}

int main(int argc, char** argv) {
  harness::Run run(argc, argv, "--outside");
  const double outside = run.number("--outside", 0, 0, 1);
  const float4* options = run.input([&](harness::Random& random) {
    const float spot = random.between(0, 1) < outside ? random.between(1.31, 1.5) : random.between(0.7, 1.3);
    return float4{spot, random.between(0.1, 2), random.between(0.01, 0.08), random.between(0.1, 0.6)};
  });
  float* prices = harness::allocate<float>(run.calls);
  run.measure(prices,
              [&](int threads) { priceAll<<<run.blocks(threads), threads>>>(options, prices, run.calls); });
  return 0;
}
