// A running kernel waits for the first large launch of another. The program has warmed up as nvcc's build needs.
#include <cstdio>
#include <cstring>

#pragma approx range(x, 0, 1)
__device__ float line(float x) { return 3 * x + 1; }

__global__ void produce(const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = line(x[i]);
}

/// It gives up after some seconds, and says so.
__global__ void await(const volatile float* y, int* gaveUp) {
  const long long start = clock64();
  while (*y == 0 && clock64() - start < 8000000000ll) {
  }
  *gaveUp = *y == 0;
}

int main(int, char** words) {
  constexpr int kCount = 1 << 22;
  float* x;
  int *flag, gaveUp = 1;
  cudaStream_t first, second;
  cudaFuncAttributes attributes;
  cudaMalloc(&x, 2 * kCount * sizeof(float)), cudaMalloc(&flag, sizeof(int));
  cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking),
      cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  if (strcmp(words[1], "launch") == 0) produce<<<1, 256>>>(x, x + kCount);
  if (strcmp(words[1], "attributes") == 0) cudaFuncGetAttributes(&attributes, produce);
  cudaMemset(x, 0, 2 * kCount * sizeof(float));
  cudaDeviceSynchronize();
  await<<<1, 1, 0, first>>>(x + 2 * kCount - 1, flag);
  produce<<<kCount / 256, 256, 0, second>>>(x, x + kCount);
  cudaDeviceSynchronize();
  cudaMemcpy(&gaveUp, flag, sizeof gaveUp, cudaMemcpyDeviceToHost);
  puts(gaveUp ? "gave up" : "met");
}
