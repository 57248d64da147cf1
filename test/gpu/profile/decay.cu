// usage: decay COUNT SEED OUTPUT. Writes the levels for random rates and loads as raw floats.
#include "decay.cuh"

#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

int main(int, char** arguments) {
  const int count = std::atoi(arguments[1]);
  std::mt19937 random(std::atoi(arguments[2]));
  std::vector<float> values(2 * count);
  for (float& value : values) value = std::uniform_real_distribution<float>(0.5f, 2)(random);
  float* device = nullptr;
  cudaMalloc(&device, 3 * count * sizeof(float));
  cudaMemcpy(device, values.data(), 2 * count * sizeof(float), cudaMemcpyHostToDevice);
  decay<<<(count + 255) / 256, 256>>>(device, device + count, device + 2 * count, count);
  if (cudaMemcpy(values.data(), device + 2 * count, count * sizeof(float), cudaMemcpyDeviceToHost) !=
      cudaSuccess)
    return 1;
  std::FILE* file = std::fopen(arguments[3], "wb");
  return std::fwrite(values.data(), sizeof(float), count, file) != size_t(count) || std::fclose(file) != 0;
}
