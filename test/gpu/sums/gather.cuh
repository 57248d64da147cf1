// The host side of a program that defines `gather`. It reads a number in each row of a file, and prints each thread's sum.
#pragma once

#include <cstdio>
#include <vector>

constexpr int kShifts = 64;

__global__ void gather(const float* places, int count, float* sums);

int main(int /*count*/, char** words) {
  std::vector<float> places;
  std::FILE* file = std::fopen(words[1], "r");
  for (float place = 0; std::fscanf(file, "%f", &place) == 1;) places.push_back(place);
  float *onDevice = nullptr, *sums = nullptr, found[kShifts];
  cudaMalloc(&onDevice, places.size() * sizeof(float));
  cudaMalloc(&sums, sizeof found);
  cudaMemcpy(onDevice, places.data(), places.size() * sizeof(float), cudaMemcpyHostToDevice);
  gather<<<1, kShifts>>>(onDevice, static_cast<int>(places.size()), sums);
  if (cudaMemcpy(found, sums, sizeof found, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  for (const float each : found) std::printf("%.9g\n", each);
}
