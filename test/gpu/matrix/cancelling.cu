// One product in each type. The tests add clauses to its pragma.
#include "driver.cuh"

#pragma approx matmul
template <class Real>
__global__ void project(const Real* x, const Real* w, Real* y, int count, int width, int depth) {
  const int i = blockIdx.y * blockDim.y + threadIdx.y, j = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count || j >= width) return;
  Real total = 0;
  for (int d = 0; d < depth; ++d) total += x[i * depth + d] * w[d * width + j];
  y[i * width + j] = total;
}

int main(int count, char** words) {
  const Job job(count, words);
  if (job.name == "float32")
    project<float><<<job.grid, job.block>>>(job[0], job[1], job[2], job[3], job[4], job[5]);
  if (job.name == "float64")
    project<double><<<job.grid, job.block>>>(job[0], job[1], job[2], job[3], job[4], job[5]);
}
