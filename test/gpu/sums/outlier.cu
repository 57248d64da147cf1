// `outlier POINTS` reads a place in each row, and prints a sum over them for each of many shifts.
#include <cstdio>
#include <vector>

constexpr int kShifts = 64;

__global__ void gather(const float* places, int count, float* sums) {
  float sum = 0;
  for (int i = 0; i < count; ++i) {
    const float x = places[i] + threadIdx.x * 1e-3f;
    // A term near 9 is far larger than the sum, and undoes it.
#pragma approx name(term) error(1 %) technique(table)
    sum += (2 + sinf(3 * x)) * 1e-3f - 8 * expf(-4 * (x - 9) * (x - 9));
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
