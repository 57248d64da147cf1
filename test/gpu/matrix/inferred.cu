// Kernels with one output a thread, in the ways that people write them.
#include "driver.cuh"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define SIDE 16

/// Both operands and the output are transposed, and the sum is kept in memory.
#pragma approx matmul metric(l2) error(0.1 %)
extern "C" __global__ void transposed(const double* a, const double* b, double* c, int M, int N, int K,
                                      double alpha) {
  int i = blockIdx.x * SIDE + threadIdx.x;
  int j = blockIdx.y * SIDE + threadIdx.y;
  int k;
  if ((i < M) && (j < N)) {
    c[j * M + i] *= 0.5;
    for (k = 0; k < K; k++) {
      c[j * M + i] -= alpha * a[k * M + i] * b[j * K + k];
    }
  }
}

namespace layers {

template <class Number> __device__ float widened(Number number) { return number; }

#pragma approx matmul metric(l2) error(0.2 %)
template <class Number, bool kRectifies>
__global__ void batched(const Number* __restrict__ a, const Number* __restrict__ b, Number* __restrict__ c,
                        int M, int N, int K) {
  const size_t row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
  a += blockIdx.z * M * K, b += blockIdx.z * K * N;
  c += blockIdx.z * M * N;
  if (row >= M) return;
  if (col >= N) return;
  float sum = 0;
#pragma unroll 4
  for (int k = 0; k < K; ++k) {
    const float x = static_cast<float>(a[row * K + k]), y = widened(b[k * N + col]);
    sum = sum + x * y;
  }
  c[row * N + col] = kRectifies ? fmaxf(sum, 0) : sum;
}

} // namespace layers
using namespace layers;

/// NCHW, 3x3, padded.
#pragma approx matmul metric(l2) error(0.1 %)
__global__ void convolve(const float* in, const float* w, const float* bias, float* out, int C, int F, int H,
                         int W) {
  const int pixel = blockIdx.x * blockDim.x + threadIdx.x, f = blockIdx.y, n = blockIdx.z;
  if (pixel >= H * W) return;
  const int y = pixel / W, x = pixel % W;
  float sum = bias[f];
  for (int c = 0; c < C; ++c)
    for (int dy = -1; dy <= 1; ++dy) {
      const int v = y + dy;
      if (v < 0 || v >= H) continue;
      for (int dx = -1; dx <= 1; ++dx)
        if (x + dx >= 0 && x + dx < W)
          sum += in[((n * C + c) * H + v) * W + x + dx] * w[((f * C + c) * 3 + dy + 1) * 3 + dx + 1];
    }
  out[((n * F + f) * H + y) * W + x] = sum;
}

#pragma approx matmul metric(l2) error(1 %)
__global__ void scores(const __nv_bfloat16* q, const __nv_bfloat16* keys, float* out, int length, int width) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y, z = blockIdx.z;
  if (j >= length) return;
  float* const line = out + (z * length + i) * length;
  if (j > i) {
    line[j] = -1e30f;
    return;
  }
  float dot = 0;
  for (int d = 0; d != width; ++d)
    dot += __bfloat162float(q[(z * length + i) * width + d]) *
           __bfloat162float(keys[(z * length + j) * width + d]);
  line[j] = dot * rsqrtf(width);
}

namespace {

/// The reduction starts at the row, and an operand is computed.
#pragma approx matmul metric(l2) error(0.1 %)
__global__ void later(const float* logits, const float* values, float* out, int length, int width) {
  const int d = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y;
  if (d >= width || j >= length) return;
  float sum = 0;
  for (int i = j; i < length; ++i) sum += expf(logits[i * length + j]) * __ldg(&values[i * width + d]);
  out[j * width + d] += sum;
}

} // namespace

int main(int count, char** words) {
  const Job job(count, words);
  const dim3 grid = job.grid, block = job.block;
  if (job.name == "transposed")
    transposed<<<grid, block>>>(job[0], job[1], job[2], job[3], job[4], job[5], job[6]);
  if (job.name == "batched")
    layers::batched<float, false><<<grid, block>>>(job[0], job[1], job[2], job[3], job[4], job[5]);
  if (job.name == "halves")
    layers::batched<__half, true><<<grid, block>>>(job[0], job[1], job[2], job[3], job[4], job[5]);
  if (job.name == "convolve")
    convolve<<<grid, block>>>(job[0], job[1], job[2], job[3], job[4], job[5], job[6], job[7]);
  if (job.name == "scores") scores<<<grid, block>>>(job[0], job[1], job[2], job[3], job[4]);
  if (job.name == "later") later<<<grid, block>>>(job[0], job[1], job[2], job[3], job[4]);
}
