// main COUNT SEED prints the first values.
#include <cstdio>
#include <cstdlib>

void launchWaves(float* values, int count);

__host__ __device__ float start(int index, int seed) { return (index * 37 + seed * 11) % 1009 / 1009.f; }

__global__ void fill(float* values, int count, int seed) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] = start(i, seed);
}

int main(int, char** arguments) {
  const int count = std::atoi(arguments[1]), seed = std::atoi(arguments[2]);
  float *values, first[512];
  cudaMalloc(&values, count * sizeof(float));
  fill<<<(count + 127) / 128, 128>>>(values, count, seed);
  launchWaves(values, count);
  if (cudaMemcpy(first, values, sizeof first, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  for (const float value : first) std::printf("%.9g\n", value);
}
