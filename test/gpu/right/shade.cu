// Inputs that are read only under a condition, and an output that is a probability.
#include <cmath>
#include <cstdio>
#include <cstdlib>

struct Medium {
  float haze, glow;
};

#pragma approx error(2 %)
__host__ __device__ float opacity(float depth, const Medium* medium) {
  if (depth >= 4) return 1;
  if (depth < 0) return medium->glow;
  return 1 - expf(-depth * depth * (1 + 4 * medium->haze));
}

#pragma approx error(1 %)
__host__ __device__ float total(float first, float second) { return first + second + 1; }

__host__ __device__ float depthOf(int i) { return i / 512.0f; }
/// Unless `isCorner`, the two inputs of `total` are never both large.
__host__ __device__ float secondOf(int i, bool isCorner) {
  return isCorner ? 7 : (8 - depthOf(i)) * (i * 37 % 64) / 64;
}

__global__ void shade(const Medium* medium, bool isCorner, float2* results) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  results[i] = {opacity(depthOf(i), medium), total(depthOf(i), secondOf(i, isCorner))};
}

int main(int count, char** words) {
  constexpr int kCalls = 4096;
  static float2 results[kCalls];
  const Medium medium = {static_cast<float>(atof(words[1])), 0.5f};
  Medium* onDevice;
  float2* out;
  cudaMalloc(&onDevice, sizeof medium), cudaMalloc(&out, sizeof results);
  cudaMemcpy(onDevice, &medium, sizeof medium, cudaMemcpyHostToDevice);
  shade<<<kCalls / 256, 256>>>(onDevice, count > 2, out);
  cudaMemcpy(results, out, sizeof results, cudaMemcpyDeviceToHost);
  for (int i = 0; i < kCalls; ++i)
    printf("%.9g %.9g %.9g %.9g\n", results[i].x, opacity(depthOf(i), &medium), results[i].y,
           total(depthOf(i), secondOf(i, count > 2)));
}
