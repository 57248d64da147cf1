// Products that treat their output's old contents in different ways. Each prints a line of results.
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int N = 32;

#pragma approx matmul(g[p * N + q] += x[k * N + p] * x[k * N + q], p < N, q < N, k < N) error(0.1 %)
__global__ void mirrored(const float* x, float* g) {
  const int p = threadIdx.x;
  for (int q = 0; q <= p; ++q) {
    g[p * N + q] = 0;
    for (int k = 0; k < N; ++k) g[p * N + q] += x[k * N + p] * x[k * N + q];
    g[q * N + p] = g[p * N + q];
  }
}

#pragma approx matmul(g[p * N + q] += x[p * N + k] * x[k * N + q], p < N, q < N, k < N) error(0.1 %)
__global__ void halved(const float* x, float* g) {
  const int p = threadIdx.x;
  for (int q = 0; q < N; ++q) {
    g[p * N + q] *= 0.5f;
    for (int k = 0; k < N; ++k) g[p * N + q] += x[p * N + k] * x[k * N + q];
  }
}

#pragma approx matmul(g[p * N + q] += x[p * N + k] * x[k * N + q], p < N, q < N, k < N) error(0.1 %)
__global__ void resumed(const float* x, float* g) {
  const int p = threadIdx.x;
  for (int q = 0; q < N; ++q) {
    float sum = g[p * N + q];
    for (int k = 0; k < N; ++k) sum += x[p * N + k] * x[k * N + q];
    g[p * N + q] = sum;
  }
}

// Its statement is true only of an output that holds zeros.
#pragma approx matmul(g[p * N + q] = sum(x[p * N + k] * x[k * N + q]), p < N, q < N, k < N) error(0.1 %)
__global__ void misstated(const float* x, float* g) {
  const int p = threadIdx.x;
  for (int q = 0; q < N; ++q)
    for (int k = 0; k < N; ++k) g[p * N + q] += x[p * N + k] * x[k * N + q];
}

#pragma approx matmul error(0.1 %)
template <int Size> __global__ void sized(const float* x, float* g) {
  float sum = 0;
  for (int k = 0; k < Size; ++k) sum += x[blockIdx.x * Size + k] * x[k * Size + threadIdx.x];
  g[blockIdx.x * Size + threadIdx.x] = sum;
}

int main(int count, char** words) {
  std::vector<float> values(2 * N * N);
  for (int i = 0; i < N * N; ++i) values[i] = i * 29 % 97 / 97.0f;
  float* x;
  cudaMalloc(&x, values.size() * sizeof(float));
  float* const g = x + N * N;
  const auto print = [&](auto launch) {
    for (int i = 0; i < N * N; ++i) values[N * N + i] = static_cast<float>(atof(words[1]) * (i % 7));
    cudaMemcpy(x, values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice);
    launch();
    cudaMemcpy(values.data(), x, values.size() * sizeof(float), cudaMemcpyDeviceToHost);
    for (int i = 0; i < N * N; ++i) printf("%.9g%c", values[N * N + i], i + 1 < N * N ? ' ' : '\n');
  };
  print([&] { mirrored<<<1, N>>>(x, g); });
  print([&] { halved<<<1, N>>>(x, g); });
  print([&] { resumed<<<1, N>>>(x, g); });
  print([&] { misstated<<<1, N>>>(x, g); });
  print([&] { sized<N><<<N, N>>>(x, g); });
  if (count > 2) print([&] { sized<N / 2><<<N / 2, N / 2>>>(x, g); });
}
