// A rate with more parameters than a network takes. It reads calls from a file, and prints their results.
#include <cstdio>
#include <vector>

constexpr int kChannels = 33, kWidth = 2 * kChannels + 1;

#pragma approx error(0.01 %)
__device__ double rate(const double* parameters, float phase) {
  double sum = 3 + sinf(phase);
  for (int k = 0; k < kChannels; ++k) sum += parameters[2 * k] * exp(-parameters[2 * k + 1]);
  return sum;
}

__global__ void rates(const double* calls, double* results, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) results[i] = rate(calls + i * kWidth + 1, static_cast<float>(calls[i * kWidth]));
}

int main(int, char** argv) {
  std::vector<double> values;
  std::FILE* file = std::fopen(argv[1], "r");
  for (double value; std::fscanf(file, "%lf", &value) == 1;) values.push_back(value);
  const int count = static_cast<int>(values.size()) / kWidth;
  double *calls, *results;
  cudaMalloc(&calls, values.size() * sizeof(double));
  cudaMalloc(&results, count * sizeof(double));
  cudaMemcpy(calls, values.data(), values.size() * sizeof(double), cudaMemcpyHostToDevice);
  rates<<<(count + 63) / 64, 64>>>(calls, results, count);
  if (cudaMemcpy(values.data(), results, count * sizeof(double), cudaMemcpyDeviceToHost) != cudaSuccess)
    return 1;
  for (int i = 0; i < count; ++i) std::printf("%.17g\n", values[i]);
}
