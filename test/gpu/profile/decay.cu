// usage: decay SEED OUTPUT. Writes the levels for random rates and loads as raw floats.
#include "decay.cuh"

#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

int main(int, char** arguments) {
  constexpr int kCount = 1 << 20;
  std::mt19937 random(std::atoi(arguments[1]));
  std::vector<float> values(2 * kCount);
  for (float& value : values) value = std::uniform_real_distribution<float>(0.5f, 2)(random);
  float* device = nullptr;
  cudaMalloc(&device, 3 * kCount * sizeof(float));
  cudaMemcpy(device, values.data(), 2 * kCount * sizeof(float), cudaMemcpyHostToDevice);
  decay<<<kCount / 256, 256>>>(device, device + kCount, device + 2 * kCount, kCount);
  if (cudaMemcpy(values.data(), device + 2 * kCount, kCount * sizeof(float), cudaMemcpyDeviceToHost) !=
      cudaSuccess)
    return 1;
  std::FILE* file = std::fopen(arguments[2], "wb");
  return std::fwrite(values.data(), sizeof(float), kCount, file) != kCount || std::fclose(file) != 0;
}
