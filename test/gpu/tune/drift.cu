// One heavy region that is nearly linear, so that it is fitted in a second.
// Usage: drift COUNT SEED [LOW]. Its inputs lie between LOW, or 1, and one more. It prints some of its results and a timing.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

#ifdef WITHOUT_RANGE
#pragma approx metric(l2) error(1 %)
#else
#pragma approx metric(l2) error(1 %) range(start, 1, 2)
#endif
__device__ float drift(float start) {
  float position = start;
  for (int step = 0; step < 200; ++step) position += 1e-4f * sinf(position);
  return position;
}

__global__ void driftAll(float* positions, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) positions[i] = drift(positions[i]);
}

int main(int words, char** arguments) {
  const auto start = std::chrono::steady_clock::now();
  const int count = std::atoi(arguments[1]);
  const unsigned stride = (2 * std::atoi(arguments[2]) + 1) * 40503;
  const float low = words > 3 ? std::strtof(arguments[3], nullptr) : 1;
  std::vector<float> positions(count);
  for (int i = 0; i < count; ++i) positions[i] = low + static_cast<float>((i + 1) * stride % 65536) / 65536;

  float* onDevice = nullptr;
  cudaMalloc(&onDevice, count * sizeof(float));
  cudaMemcpy(onDevice, positions.data(), count * sizeof(float), cudaMemcpyHostToDevice);
  driftAll<<<(count + 127) / 128, 128>>>(onDevice, count);
  const cudaError_t result =
      cudaMemcpy(positions.data(), onDevice, count * sizeof(float), cudaMemcpyDeviceToHost);
  if (result != cudaSuccess) return std::fprintf(stderr, "%s\n", cudaGetErrorString(result)), 1;

  // From many warps, or a mix that keeps the first few exact would have no error.
  for (int i = 0; i < 200; ++i) std::printf("%.7f\n", positions[static_cast<size_t>(i) * (count / 200)]);
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
  std::printf("took %.3f ms\n", taken.count());
}
