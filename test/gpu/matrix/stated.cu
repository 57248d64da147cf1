// Kernels whose contractions are stated, one of them wrongly.
#include "driver.cuh"

/// NCHW, 3x3, padded, with one flattened index.
#pragma approx metric(l2) error(0.1 %) matmul(                                                               \
    out[((n * F + f) * H + y) * W + x] +=                                                                    \
    in[((n * C + c) * H + y + r - 1) * W + x + s - 1] * w[((f * C + c) * 3 + r) * 3 + s],                    \
    n < images, f < F, y < H, x < W, c < C, r < 3, s < 3, y + r >= 1, y + r <= H, x + s >= 1 && x + s <= W)
__global__ void flattened(const float* in, const float* w, const float* bias, float* out, int C, int F, int H,
                          int W, int images) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at >= images * F * H * W) return;
  const int x = at % W, y = at / W % H, f = at / (W * H) % F, n = at / (W * H * F);
  float sum = 0;
  for (int tap = 0; tap < 9 * C; ++tap) {
    const int v = y + tap / 3 % 3 - 1, u = x + tap % 3 - 1;
    if (v >= 0 && v < H && u >= 0 && u < W)
      sum += in[((n * C + tap / 9) * H + v) * W + u] * w[f * C * 9 + tap];
  }
  out[at] = sum + bias[f];
}

struct Matrix {
  float* elements;
  int rows, columns;
};

/// Two outputs a thread.
#pragma approx metric(l2) error(0.1 %)                                                                       \
    matmul(c.elements[m * c.columns + n] =                                                                   \
               scale * sum(a.elements[m * a.columns + k] * b.elements[k * b.columns + n]),                   \
           m < c.rows, n < c.columns, k < a.columns)
__global__ void pairs(Matrix a, Matrix b, Matrix c, float scale) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y, first = 2 * (blockIdx.x * blockDim.x + threadIdx.x);
  if (row >= c.rows) return;
  float sums[2] = {};
  for (int k = 0; k < a.columns; ++k)
    for (int i = 0; i < 2 && first + i < c.columns; ++i)
      sums[i] += a.elements[row * a.columns + k] * b.elements[k * b.columns + first + i];
  for (int i = 0; i < 2 && first + i < c.columns; ++i)
    c.elements[row * c.columns + first + i] = scale * sums[i];
}

/// Two distances a thread, between points that lie a row each.
#pragma approx metric(l2) error(1 %)                                                                         \
    matmul(d[m * N + n] = sqrtf(sum((x[m * K + k] - y[n * K + k]) * (x[m * K + k] - y[n * K + k]))), m < M,  \
           n < N, k < K)
__global__ void neighbours(const float* x, const float* y, float* d, int M, int N, int K) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y, first = 2 * (blockIdx.x * blockDim.x + threadIdx.x);
  for (int col = first; row < M && col < min(first + 2, N); ++col) {
    float sum = 0;
    for (int k = 0; k < K; ++k) {
      const float gap = x[row * K + k] - y[col * K + k];
      sum += gap * gap;
    }
    d[row * N + col] = sqrtf(sum);
  }
}

/// The kernel's second operand is transposed, and the statement's is not.
#pragma approx metric(l2) matmul(c[m * N + n] += a[m * N + k] * b[k * N + n], m < N, n < N, k < N)
__global__ void misstated(const float* a, const float* b, float* c, int N) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at >= N * N) return;
  float sum = 0;
  for (int k = 0; k < N; ++k) sum += a[at / N * N + k] * b[at % N * N + k];
  c[at] = sum;
}

int main(int count, char** words) {
  const Job job(count, words);
  const dim3 grid = job.grid, block = job.block;
  if (job.name == "flattened")
    flattened<<<grid, block>>>(job[0], job[1], job[2], job[3], job[4], job[5], job[6], job[7], job[8]);
  if (job.name == "pairs")
    pairs<<<grid, block>>>({job[0], job[3], job[5]}, {job[1], job[5], job[4]}, {job[2], job[3], job[4]},
                           job[6]);
  if (job.name == "neighbours") neighbours<<<grid, block>>>(job[0], job[1], job[2], job[3], job[4], job[5]);
  if (job.name == "misstated") misstated<<<grid, block>>>(job[0], job[1], job[2], job[3]);
}
