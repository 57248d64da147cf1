// Prices American puts on a binomial tree, one a thread, and times the kernel.
//
//   approxcc put.cu -arch=sm_90 -o put && ./put [SAMPLE_FILE]
//
// SAMPLE_FILE gets the first 2^20 options as rows of five floats: spot, years, rate, vol and price.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

constexpr int kSteps = 128;

// The strike is 1. The tree stays in registers only if every index is a constant, so it shrinks in stages,
// each of which computes a few nodes more than it needs.
#pragma approx error(0.25 %) range(spot, 0.7, 1.3) range(years, 0.1, 2) range(rate, 0.01, 0.08)              \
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

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "put: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

std::vector<float4> randomOptions(int count) {
  std::mt19937 random(1);
  const auto between = [&](float low, float high) {
    return low + (high - low) * (random() >> 8) / (1 << 24);
  };
  std::vector<float4> options(count);
  for (float4& option : options)
    option = {between(0.7f, 1.3f), between(0.1f, 2), between(0.01f, 0.08f), between(0.1f, 0.6f)};
  return options;
}

/// The median of several warm launches.
float millisecondsToPrice(const float4* options, float* prices, int count, int block) {
  cudaEvent_t start, stop;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  std::vector<float> times(8);
  for (float& time : times) {
    check(cudaEventRecord(start));
    priceAll<<<(count + block - 1) / block, block>>>(options, prices, count);
    check(cudaGetLastError());
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    check(cudaEventElapsedTime(&time, start, stop));
  }
  std::sort(times.begin() + 1, times.end());
  return times[times.size() / 2];
}

int main(int argc, char** argv) {
  constexpr int kCount = 1 << 25;
  constexpr int kSampled = 1 << 20;
  cudaDeviceProp gpu;
  check(cudaGetDeviceProperties(&gpu, 0));
  const std::vector<float4> options = randomOptions(kCount);
  float4* deviceOptions;
  float* devicePrices;
  check(cudaMalloc(&deviceOptions, kCount * sizeof(float4)));
  check(cudaMalloc(&devicePrices, kCount * sizeof(float)));
  check(cudaMemcpy(deviceOptions, options.data(), kCount * sizeof(float4), cudaMemcpyHostToDevice));
  check(cudaMemset(devicePrices, 0xff, kCount * sizeof(float)));

  // Each build gets the size of block that suits it.
  float milliseconds = INFINITY;
  for (const int block : {64, 128, 256, 384})
    milliseconds = std::min(milliseconds, millisecondsToPrice(deviceOptions, devicePrices, kCount, block));
  std::vector<float> prices(kSampled);
  check(cudaMemcpy(prices.data(), devicePrices, kSampled * sizeof(float), cudaMemcpyDeviceToHost));
  std::printf("gpu: %s\ncalls: %d\nmilliseconds: %.4f\nfirst price: %.5f\n", gpu.name, kCount, milliseconds,
              prices[0]);
  if (argc < 2) return 0;

  std::FILE* file = std::fopen(argv[1], "wb");
  for (int i = 0; file && i < kSampled; ++i) {
    std::fwrite(&options[i], sizeof(float4), 1, file);
    std::fwrite(&prices[i], sizeof(float), 1, file);
  }
  if (file && std::fclose(file) == 0) return 0;
  std::perror(argv[1]);
  return 1;
}
