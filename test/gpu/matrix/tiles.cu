// One plain product, whose operands are floats or are in fp16 already.
#include "driver.cuh"

#include <cuda_fp16.h>

#pragma approx matmul metric(l2) error(0.1 %)
template <class Number>
__global__ void product(const Number* a, const Number* b, float* c, int M, int N, int K) {
  const int m = blockIdx.y * blockDim.y + threadIdx.y, n = blockIdx.x * blockDim.x + threadIdx.x;
  if (m >= M || n >= N) return;
  float sum = 0;
  for (int k = 0; k < K; ++k) sum += static_cast<float>(a[m * K + k]) * static_cast<float>(b[k * N + n]);
  c[m * N + n] += sum;
}

int main(int count, char** words) {
  const Job job(count, words);
  if (job.name == "float32")
    product<float><<<job.grid, job.block>>>(job[0], job[1], job[2], job[3], job[4], job[5]);
  if (job.name == "float16")
    product<__half><<<job.grid, job.block>>>(job[0], job[1], job[2], job[3], job[4], job[5]);
}
