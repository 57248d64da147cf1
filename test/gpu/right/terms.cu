// A product of positive numbers, of any length and size. It prints its mean relative error against doubles.
#include <cstdio>
#include <cstdlib>
#include <vector>

#pragma approx matmul error(1 %)
__global__ void product(const float* a, const float* b, float* c, int terms) {
  float sum = 0;
  for (int k = 0; k < terms; ++k) sum += a[blockIdx.x * terms + k] * b[k * blockDim.x + threadIdx.x];
  c[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

int main(int, char** words) {
  const int n = 16, terms = atoi(words[1]), size = n * terms;
  const double scale = atof(words[2]);
  std::vector<float> values(2 * size + n * n);
  for (int i = 0; i < 2 * size; ++i)
    values[i] = static_cast<float>(drand48() * (i < size ? scale : scale < 1 ? 1e30 : 1));
  float* a;
  cudaMalloc(&a, values.size() * sizeof(float));
  cudaMemcpy(a, values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice);
  product<<<n, n>>>(a, a + size, a + 2 * size, terms);
  cudaMemcpy(values.data(), a, values.size() * sizeof(float), cudaMemcpyDeviceToHost);
  double bias = 0;
  for (int i = 0; i < n * n; ++i) {
    double sum = 0;
    for (int k = 0; k < terms; ++k) sum += double{values[i / n * terms + k]} * values[size + k * n + i % n];
    bias += (values[2 * size + i] - sum) / sum / (n * n);
  }
  printf("%g\n", bias);
}
