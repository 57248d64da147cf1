// The main function of a program whose kernel turns random numbers into one result for each thread.
// Usage: PROGRAM COUNT SEED OUTPUT.f32
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

/// The kernel gets `inputCount` columns of `count` numbers from 0 to 1.
template <class Launch> int drive(char** arguments, int inputCount, Launch launch) {
  constexpr int kLaunches = 3;
  constexpr int kMaxWritten = 1 << 20;
  const int count = std::atoi(arguments[1]);
  std::mt19937 random(std::atoi(arguments[2]));
  std::vector<float> values(static_cast<std::size_t>(count) * inputCount);
  for (float& value : values) value = static_cast<float>(random() >> 8) / (1 << 24);

  float* inputs = nullptr;
  float* results = nullptr;
  cudaMalloc(&inputs, values.size() * sizeof(float));
  cudaMalloc(&results, count * sizeof(float));
  cudaMemcpy(inputs, values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice);
  for (int i = 0; i < kLaunches; ++i) launch(inputs, results, count);

  const std::size_t written = std::min(count, kMaxWritten);
  const cudaError_t result =
      cudaMemcpy(values.data(), results, written * sizeof(float), cudaMemcpyDeviceToHost);
  if (result != cudaSuccess) return std::fprintf(stderr, "%s\n", cudaGetErrorString(result)), 1;
  std::FILE* file = std::fopen(arguments[3], "wb");
  return file == nullptr || std::fwrite(values.data(), sizeof(float), written, file) != written ||
         std::fclose(file) != 0;
}
