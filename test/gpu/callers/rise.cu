// Prints how much a curve rises over steps of the given width.
#include <cmath>
#include <cstdio>
#include <cstdlib>

#pragma approx range(x, 1, 3)
__device__ float curve(float x) {
  for (int k = 0; k < 200; ++k) x += 1e-3f * sinf(x);
  return x;
}

__global__ void rises(float* rise, float width) {
  const float x = 1 + (blockIdx.x * blockDim.x + threadIdx.x) % 128 / 128.0f;
  rise[blockIdx.x * blockDim.x + threadIdx.x] = curve(x + width) - curve(x);
}

int main(int, char** arguments) {
  const int count = atoi(arguments[1]);
  float shown[128], *rise;
  cudaMalloc(&rise, count * sizeof(float));
  rises<<<count / 128, 128>>>(rise, atof(arguments[2]));
  if (cudaMemcpy(shown, rise, sizeof shown, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  for (const float value : shown) printf("%.7g\n", value);
}
