// Prices Asian calls, which pay on the mean of 16 prices, by Monte Carlo over 128 paths.
#include "../../harness/cuda/run.h"

constexpr int kDates = 16;
constexpr int kPathPairs = 64;

/// Box-Muller on a linear congruential generator.
struct Normals {
  unsigned state = 1;

  __device__ float uniform() {
    state = state * 1664525u + 1013904223u;
    return ((state >> 8) + 1) * (1.f / (1 << 24));
  }

  __device__ float2 nextTwo() {
    const float radius = sqrtf(-2 * __logf(uniform()));
    float sine, cosine;
    __sincosf(6.2831853f * (uniform() - 0.5f), &sine, &cosine);
    return {radius * cosine, radius * sine};
  }
};

// The strike is 1. All options see the same draws, so that differences between their prices hold no noise.
// Each path has a mirror image.
#pragma approx metric(l2) range(spot, 0.7, 1.3) range(years, 0.1, 2) range(rate, 0.01, 0.08)                 \
    range(vol, 0.1, 0.6)
__device__ float asianCall(float spot, float years, float rate, float vol) {
  const float drift = (rate - vol * vol / 2) * years / kDates;
  const float spread = vol * sqrtf(years / kDates);
  Normals normals;
  float payoffs = 0;
  for (int pair = 0; pair < kPathPairs; ++pair) {
    float walk = 0, sum = 0, mirroredSum = 0;
    const auto step = [&](int date, float draw) {
      walk += spread * draw;
      sum += __expf(date * drift + walk);
      mirroredSum += __expf(date * drift - walk);
    };
#pragma unroll
    for (int date = 1; date <= kDates; date += 2) {
      const float2 draws = normals.nextTwo();
      step(date, draws.x);
      step(date + 1, draws.y);
    }
    payoffs += fmaxf(spot / kDates * sum - 1, 0) + fmaxf(spot / kDates * mirroredSum - 1, 0);
  }
  return expf(-rate * years) * payoffs / (2 * kPathPairs);
}

__global__ void priceAll(const float4* options, float* prices, int count) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    const float4 option = options[i];
    prices[i] = asianCall(option.x, option.y, option.z, option.w);
  }
}

int main(int argc, char** argv) {
  harness::Run run(argc, argv);
  const float4* options = run.input([](harness::Random& random) {
    return float4{random.between(0.7, 1.3), random.between(0.1, 2), random.between(0.01, 0.08),
                  random.between(0.1, 0.6)};
  });
  float* prices = harness::allocate<float>(run.calls);
  run.measure(prices, [&](int threads) {
    priceAll<<<std::min(run.blocks(threads), 1 << 14), threads>>>(options, prices, run.calls);
  });
}
