// Kernels that are more than one product of a thread's own row and column. All are inferred.
#include "driver.cuh"

#include <cassert>
#include <cuComplex.h>

#define THREAD                                                                                               \
  const int row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x

#pragma approx matmul metric(l2)
__global__ void complexProduct(const cuComplex* a, const cuComplex* b, cuComplex* c, int M, int N, int K) {
  THREAD;
  if (row >= M || col >= N) return;
  cuComplex sum = make_cuComplex(0, 0);
  for (int k = 0; k < K; ++k) sum = cuCaddf(sum, cuCmulf(a[row * K + k], cuConjf(b[k * N + col])));
  c[row * N + col] = cuCfmaf(make_cuComplex(1, 2), sum, cuCmulf(make_cuComplex(3, -4), c[row * N + col]));
}

// A profile is dear to compile, and measures the others as it does the one above.
#ifndef ONLY_MEASURED

/// The second set lies a term at a time.
#pragma approx matmul metric(l2)
__global__ void distances(const float* x, const float* y, float* d, int M, int N, int K) {
  THREAD;
  if (row >= M || col >= N) return;
  float sum = 0, gap;
  for (int k = 0; k < K; ++k) {
    gap = x[row * K + k] - y[k * N + col];
    sum += gap * gap;
  }
  d[row * N + col] = sum;
}

constexpr int kSide = 8;

template <class T> class Line {
public:
  __device__ Line(T* first, const int* stride) : first(first), stride(stride) {}
  __device__ T& operator[](int i) { return first[i * *stride]; }
  __device__ const T& operator[](int i) const { return first[i * *stride]; }

private:
  T* first;
  const int* stride;
};

template <class T> class Table {
public:
  Table(T* first, int rows, int columns) : sizes{rows, columns}, strides{columns, 1}, first(first) {}
  __host__ __device__ int size(int axis) const { return sizes[axis]; }
  __device__ Line<T> operator[](int i) { return {first + i * strides[0], strides + 1}; }
  __device__ const Line<T> operator[](int i) const { return {first + i * strides[0], strides + 1}; }

private:
  int sizes[2], strides[2];
  T* first;
};

#pragma approx matmul metric(l2)
template <class T> __global__ void accessors(const Table<T> a, Table<T> b, Table<T> c) {
  assert(a.size(1) == b.size(0) && blockDim.x == 16 && "a block is 16 wide");
  const int id = blockIdx.x * blockDim.x + threadIdx.x, row = id / c.size(1), col = id % c.size(1);
  if (row >= c.size(0)) return;
  T sum = 0;
  for (int k = 0; k < a.size(1); ++k) sum += a[row][k] * b[k][col];
  c[row][col] = sum;
}

/// NCHW, 3x3, padded.
#pragma approx matmul metric(l2)
__global__ void flattened(const float* in, const float* w, const float* bias, float* out, int C, int F, int H,
                          int W, int images) {
  for (int at = blockIdx.x * blockDim.x + threadIdx.x; at < images * F * H * W;
       at += gridDim.x * blockDim.x) {
    int rest = at;
    const int x = rest % W;
    rest /= W;
    const int y = rest % H, f = rest / H % F, n = at / (F * H * W);
    float sum = bias[f];
    for (int c = 0; c < C; ++c)
      for (int r = 0; r < 3; ++r)
        for (int s = 0; s < 3; ++s) {
          const int v = y + r - 1, u = x + s - 1;
          if (v >= 0 && v < H && u >= 0 && u < W)
            sum += in[((n * C + c) * H + v) * W + u] * w[((f * C + c) * 3 + r) * 3 + s];
        }
    out[at] = sum;
  }
}

/// Three products in two statements, from a negative term up to the row's own. The first row has none, and so divides by no zero.
#pragma approx matmul metric(l2)
__global__ void several(const float* u, const float* v, float* c, int N, int K, float alpha) {
  THREAD;
  if (row >= N || col >= N) return;
  u += 2, v += 2;
  float sum = c[row * N + col];
  for (int k = -2; k < min(row, K) - 2; ++k) {
    sum += alpha * (u[row * K + k] * v[col * K + k] - v[row * K + k] * u[col * K + k]) / row;
    sum += fabsf(u[row * K + k]) * u[col * K + k] * alpha / row;
  }
  c[row * N + col] = sum;
}

/// A complex matrix times a real one, with the parts in variables and elements of their own.
#pragma approx matmul metric(l2)
__global__ void parted(const double2* a, const double* b, double* c, int M, int N, int K) {
  THREAD;
  if (row >= M || col >= N) return;
  double re = 0, im = 0;
  for (int k = 0; k < K; ++k) {
    const double2 x = a[row * K + k];
    re += x.x * b[k * N + col], im += x.y * b[k * N + col];
  }
  c[2 * (row * N + col)] = re;
  c[2 * (row * N + col) + 1] = im;
}

#pragma approx matmul metric(l2)
__global__ void padded(const float* a, const float* b, float* c, int M, int N, int K) {
  __shared__ float left[kSide][kSide], right[kSide][kSide + 1];
  const int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * kSide + ty, col = blockIdx.x * kSide + tx;
  float sum = 0;
  for (int t = 0; t < ceil(K / float(kSide)); ++t) {
    if (row < M && t * kSide + tx < K)
      left[ty][tx] = a[row * K + t * kSide + tx];
    else
      left[ty][tx] = 0;
    const int k = t * kSide + ty;
    right[ty][tx] = k >= K || col >= N ? 0.0f : b[k * N + col];
    __syncthreads();
    for (int i = 0; i < kSide; ++i) sum += left[ty][i] * right[i][tx];
    __syncthreads();
  }
  if (row < M && col < N) c[row * N + col] = sum;
}

/// Its locals are declared first and set later, as in C, and one serves twice. The first operand is transposed.
#pragma approx matmul metric(l2)
__global__ void declaredFirst(const float* a, const float* b, float* c, int M, int N, int K) {
  __shared__ float left[kSide][kSide], right[kSide][kSide];
  int x, y, top, start, t, k, at = 0;
  const float* column;
  float sum;
  x = threadIdx.x;
  y = threadIdx.y;
  top = kSide * blockIdx.y;
  start = kSide * blockIdx.x;
  column = b + start + x;
  const bool isInside = top + x < M;
  sum = 0;
  for (t = 0; t < K; t += kSide) {
    at = (t + y) * M + top + x;
    left[y][x] = isInside && t + y < K ? a[at] : 0;
    right[y][x] = start + x < N && t + y < K ? column[(t + y) * N] : 0;
    __syncthreads();
    for (k = 0; k < kSide; ++k) sum += left[k][y] * right[k][x];
    __syncthreads();
  }
  at = (top + y) * N + start + x;
  if (top + y < M && start + x < N) c[at] = sum;
}

/// A block is one row of threads. There are no bounds tests, and the second operand is transposed.
#pragma approx matmul metric(l2)
template <int Side> __global__ void moving(const float* a, const float* b, float* c, int N, int K) {
  const int down = threadIdx.x / Side, across = threadIdx.x % Side;
  const int first = blockIdx.y * Side * K, last = first + K - 1;
  const float* own = b + (blockIdx.x * Side + down) * K + across;
  float sum = 0;
  for (int at = first; at <= last; at += Side) {
    __shared__ float left[Side * Side], right[Side][Side];
    left[threadIdx.x] = a[at + down * K + across];
    own += Side;
    right[down][across] = own[-Side];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < Side; ++k) sum += left[down * Side + k] * right[across][k];
    __syncthreads();
  }
  c[(blockIdx.y * Side + down) * N + blockIdx.x * Side + across] = sum;
}

#endif

int main(int count, char** words) {
  const Job job(count, words);
  const dim3 grid = job.grid, block = job.block;
  if (job.name == "complexProduct")
    complexProduct<<<grid, block>>>(job[0], job[1], job[2], job[3], job[4], job[5]);
#ifndef ONLY_MEASURED
  if (job.name == "distances") distances<<<grid, block>>>(job[0], job[1], job[2], job[3], job[4], job[5]);
  if (job.name == "accessors")
    accessors<float>
        <<<grid, block>>>({job[0], job[3], job[5]}, {job[1], job[6], job[4]}, {job[2], job[3], job[4]});
  if (job.name == "flattened")
    flattened<<<grid, block>>>(job[0], job[1], job[2], job[3], job[4], job[5], job[6], job[7], job[8]);
  if (job.name == "several") several<<<grid, block>>>(job[0], job[1], job[2], job[3], job[4], job[5]);
  if (job.name == "parted") parted<<<grid, block>>>(job[0], job[1], job[2], job[3], job[4], job[5]);
  if (job.name == "padded") padded<<<grid, block>>>(job[0], job[1], job[2], job[3], job[4], job[5]);
  if (job.name == "declaredFirst")
    declaredFirst<<<grid, block>>>(job[0], job[1], job[2], job[3], job[4], job[5]);
  if (job.name == "moving") moving<kSide><<<grid, block>>>(job[0], job[1], job[2], job[3], job[4]);
#endif
}
