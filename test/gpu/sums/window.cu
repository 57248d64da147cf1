// `window LEVELS` reads a level in each row, and prints the weight of them all for each of many centres.
#include <cstdio>
#include <vector>

constexpr int kShifts = 64;

__global__ void gather(const float* places, int count, float* sums) {
  float sum = 0;
  const float centre = threadIdx.x / 8.f;
  for (int i = 0; i < count; ++i) {
    const float offset = places[i] - centre;
#pragma approx name(row) error(0.1 %) technique(math)
    for (int k = 0; k < 16; ++k) sum += expf(-0.5f * (offset + k / 16.f) * (offset + k / 16.f));
  }
  sums[threadIdx.x] = sum;
}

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
