// usage: overhead LAUNCHES. Prints the median time of a launch of 10^8 calls for three regions.
#include "../../harness/cuda/device.h"

#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int kCalls = 100000000;

/// An American put with strike 1, on a binomial tree that stays in registers.
#pragma approx metric(l2) name(put)
__device__ float put(float spot, float years, float rate, float vol) {
  constexpr int kSteps = 128;
  const float dt = years / kSteps;
  const float up = expf(vol * sqrtf(dt));
  const float rise = (expf(rate * dt) - 1 / up) / (up - 1 / up);
  const float discount = expf(-rate * dt);
  float values[kSteps + 1];
  float lowest = spot * powf(up, -kSteps);
  float price = lowest;
#pragma unroll
  for (int j = 0; j <= kSteps; ++j, price *= up * up) values[j] = fmaxf(1 - price, 0);
#pragma unroll
  for (int step = kSteps - 1; step >= 0; --step) {
    price = lowest *= up;
#pragma unroll
    for (int j = 0; j <= step; ++j, price *= up * up)
      values[j] = fmaxf(discount * rise * values[j + 1] + discount * (1 - rise) * values[j], 1 - price);
  }
  return values[0];
}

#pragma approx metric(l2) name(european)
__device__ float european(float spot, float years, float rate, float vol) {
  const float spread = vol * sqrtf(years);
  const float d = (logf(spot) + rate * years) / spread + spread / 2;
  return expf(-rate * years) * normcdff(spread - d) - spot * normcdff(-d);
}

enum Case { kPut, kEuropean, kEuropeanRising };

__device__ float uniform(unsigned& state, float low, float high) {
  state = (state ^ state >> 15) * 747796405U + 2891336453U;
  return low + (high - low) * 0x1p-32f * state;
}

template <Case Which> __global__ void price(float* prices, int launch) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned state = (i + unsigned(launch) * kCalls) * 2654435761U;
  // An input that only grows sets new extremes all the time, which is the recorder's worst case.
  const float spot =
      Which == kEuropeanRising ? 0.7f + 0.01f * (launch + float(i) / kCalls) : uniform(state, 0.7f, 1.3f);
  const float years = uniform(state, 0.1f, 2), rate = uniform(state, 0.01f, 0.1f),
              vol = uniform(state, 0.1f, 0.6f);
  prices[i] = Which == kPut ? put(spot, years, rate, vol) : european(spot, years, rate, vol);
}

template <Case Which> void measure(const char* name, float* prices, int launches) {
  const std::vector<float> times = harness::millisecondsOfEach(
      1 + launches, [&](int launch) { price<Which><<<kCalls / 128, 128>>>(prices, launch); });
  const float warm = harness::median({times.begin() + 1, times.end()});
  std::printf("%-28s %8.3f ms   first launch %8.3f ms\n", name, warm, times[0]);
}

int main(int, char** arguments) {
  const int launches = std::atoi(arguments[1]);
  float* prices = harness::allocate<float>(kCalls);
  harness::printGpu();
  measure<kEuropean>("Black-Scholes", prices, launches);
  measure<kEuropeanRising>("Black-Scholes, rising input", prices, launches);
  measure<kPut>("American put", prices, launches);
}
