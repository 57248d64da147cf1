// Four products with one output a thread. Neighbouring threads read and write neighbouring elements.
#pragma once

#pragma approx matmul metric(l2) error(0.1 %)
__global__ void gemm(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, int M,
                     int N, int K) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= M || col >= N) return;
  float sum = 0;
  for (int k = 0; k < K; ++k) sum += a[row * K + k] * b[k * N + col];
  c[row * N + col] = sum;
}

/// The left operand is transposed, as in the gradient of a layer's weights.
#pragma approx matmul metric(l2) error(0.1 %)
__global__ void transposed(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c,
                           int M, int N, int K) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= M || col >= N) return;
  float sum = 0;
  for (int k = 0; k < K; ++k) sum += a[k * M + row] * b[k * N + col];
  c[row * N + col] = sum;
}

#pragma approx matmul metric(l2) error(0.1 %)
__global__ void batched(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c,
                        int M, int N, int K) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x,
            z = blockIdx.z;
  if (row >= M || col >= N) return;
  float sum = 0;
  for (int k = 0; k < K; ++k) sum += a[(z * M + row) * K + k] * b[(z * K + k) * N + col];
  c[(z * M + row) * N + col] = sum;
}

/// 3×3 and padded, over square NHWC images. Filters are [3][3][C][F].
#pragma approx matmul metric(l2) error(0.1 %)
__global__ void convolution(const float* __restrict__ in, const float* __restrict__ filters,
                            float* __restrict__ out, int side, int F, int C) {
  const int f = blockIdx.x * blockDim.x + threadIdx.x, pixel = blockIdx.y * blockDim.y + threadIdx.y,
            image = blockIdx.z;
  if (f >= F || pixel >= side * side) return;
  float sum = 0;
  for (int r = 0; r < 3; ++r)
    for (int s = 0; s < 3; ++s) {
      const int y = pixel / side + r - 1, x = pixel % side + s - 1;
      if (y < 0 || y >= side || x < 0 || x >= side) continue;
      for (int c = 0; c < C; ++c)
        sum += in[((image * side + y) * side + x) * C + c] * filters[((r * 3 + s) * C + c) * F + f];
    }
  out[(image * side * side + pixel) * F + f] = sum;
}
