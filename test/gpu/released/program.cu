// The program of the stores beside it. Any change to its regions makes them stale.
#include <cmath>
#include <cstdio>
#include <vector>

typedef float Real;

#pragma approx error(1 %) metric(l2) range(x, 0, 2) range(decay, 0.1, 1)
__host__ __device__ float wave(float x, float decay) {
  float sum = 0;
  for (int k = 1; k <= 32; ++k) sum += expf(-decay * k) * cosf(x * k / 16);
  return sum;
}

#pragma approx error(0.5 %) metric(l2)
__host__ __device__ float risk(float income, float debt) {
  float sum = 0;
  for (int k = 1; k <= 32; ++k) sum += expf(-k * 0.02f * income / (debt + 20000)) * sqrtf(30.0f + k);
  return sum / 32;
}

#pragma approx matmul error(0.1 %) metric(l2)
__global__ void product(const float* a, const float* b, float* c, int n) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n || column >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += (Real)a[(size_t)row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

__global__ void calls(const float* a, const float* b, float* waves, float* risks) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  waves[i] = wave(2 * a[i], 0.1f + 0.9f * b[i]);
  risks[i] = risk(20000 + 100000 * a[i], 90000 * b[i]);
}

int main() {
  const int n = 160, count = n * n;
  std::vector<float> values(5 * count);
  unsigned state = 1;
  for (int i = 0; i < 2 * count; ++i) values[i] = ((state = state * 1664525 + 1013904223) >> 8) / 16777216.0f;
  float* a;
  cudaMalloc(&a, values.size() * sizeof(float));
  cudaMemcpy(a, values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice);
  calls<<<count / 256, 256>>>(a, a + count, a + 2 * count, a + 3 * count);
  product<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(a, a + count, a + 4 * count, n);
  cudaMemcpy(values.data(), a, values.size() * sizeof(float), cudaMemcpyDeviceToHost);
  puts("wave,risk,product");
  for (int i = 0; i < count; ++i)
    printf("%.7g,%.7g,%.7g\n", values[2 * count + i], values[3 * count + i], values[4 * count + i]);
}
