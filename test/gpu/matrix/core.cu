// One kernel for each way through the tiled kernel: plain, with bounds that vary, with nested loops, with loaded
// indices, and stated.
#include "driver.cuh"

#pragma approx matmul metric(l2) error(0.1 %) floor(1)
__global__ void gemm(const float* a, const float* b, float* c, int M, int N, int K, int lda, float alpha,
                     float beta) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= M || col >= N) return;
  float sum = 0;
  for (int k = K - 1; k >= 0; --k) sum += a[row * lda + k] * b[k * N + col] / 4;
  c[row * N + col] = 4 * alpha * sum + beta * c[row * N + col];
}

__global__ void weigh(const float* weights, const float* values, float* out, int length, int width) {
  const int d = threadIdx.x, i = blockIdx.x, z = blockIdx.y;
  weights += z * length * length;
  if (d < width) {
    float sum = 0;
#pragma approx matmul metric(l2) error(0.1 %)
    for (int j = 0; j <= i; j++)
      sum = fmaf(weights[i * length + j], values[(j * gridDim.y + z) * width + d], sum);
    out[(z * length + i) * width + d] = sum;
  }
}

/// A padded convolution along one axis, with the channels innermost.
#pragma approx matmul metric(l2) error(0.1 %)
__global__ void smooth(const float* in, const float* w, float* out, int length, int C, int F) {
  const int f = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y * blockDim.y + threadIdx.y;
  if (f >= F || i >= length) return;
  float sum = 0;
  for (int tap = 0; tap < 3; ++tap) {
    const int at = i + tap - 1;
    if (at < 0 || at >= length) continue;
    for (int c = 0; c < C; ++c) sum += in[at * C + c] * w[(tap * C + c) * F + f];
  }
  out[i * F + f] = sum;
}

#pragma approx matmul metric(l2) error(0.1 %)
__global__ void gather(const int* rows, const float* a, const float* b, float* c, int M, int N, int K) {
  const int m = blockIdx.y * blockDim.y + threadIdx.y, n = blockIdx.x * blockDim.x + threadIdx.x;
  if (m >= M || n >= N) return;
  const float* line = a + rows[m] * K;
  float sum = 0;
  for (int k = 0; k < K; ++k) sum += line[k] * b[k * N + n];
  c[m * N + n] = sum;
}

namespace {

constexpr int kTile = 16;

#pragma approx metric(l2) error(0.1 %)                                                                       \
    matmul(out[m * N + n] += in[m * K + k] * w[k * N + n], m < M, n < N, k < K)
__global__ void pointwise(const float* in, const float* w, const float* bias, float* out, int M, int N, int K,
                          bool relu) {
  __shared__ float left[kTile][kTile], right[kTile][kTile];
  const int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * kTile + y, col = blockIdx.x * kTile + x;
  float sum = 0;
  for (int first = 0; first < K; first += kTile) {
    left[y][x] = row < M && first + x < K ? in[row * K + first + x] : 0;
    right[y][x] = col < N && first + y < K ? w[(first + y) * N + col] : 0;
    __syncthreads();
#pragma unroll
    for (int k = 0; k < kTile; ++k) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  if (row < M && col < N) {
    sum += bias[col];
    if (relu && sum < 0) sum = 0;
    out[row * N + col] = sum;
  }
}

} // namespace

int main(int count, char** words) {
  const Job job(count, words);
  if (job.name == "gemm")
    gemm<<<job.grid, job.block>>>(job[0], job[1], job[2], job[3], job[4], job[5], job[6], job[7], job[8]);
  if (job.name == "weigh") weigh<<<job.grid, job.block>>>(job[0], job[1], job[2], job[3], job[4]);
  if (job.name == "smooth") smooth<<<job.grid, job.block>>>(job[0], job[1], job[2], job[3], job[4], job[5]);
  if (job.name == "gather")
    gather<<<job.grid, job.block>>>(job[0], job[1], job[2], job[3], job[4], job[5], job[6]);
  if (job.name == "pointwise")
    pointwise<<<job.grid, job.block>>>(job[0], job[1], job[2], job[3], job[4], job[5], job[6], job[7]);
}
