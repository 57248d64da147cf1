// Which kernels are matrix regions, with which roles, and why the others are not.
// RUN: approxcc regions %s -- -arch=sm_90 | FileCheck %s
// RUN: not approxcc regions %s -- -arch=sm_90 -DMALFORMED 2>&1 | FileCheck %s --check-prefix=MALFORMED

#include <cassert>
#include <cuda_fp16.h>

#define ARGUMENTS const float *a, const float *b, float *c, int M, int N, int K
#define THREAD                                                                                               \
  const int m = blockIdx.y * blockDim.y + threadIdx.y, n = blockIdx.x * blockDim.x + threadIdx.x;            \
  float s = 0
#define SUM                                                                                                  \
  for (int k = 0; k < K; ++k) s += a[m * K + k] * b[k * N + n]
#define STATED c[m * N + n] += a[m * K + k] * b[k * N + n], m < M, n < N, k < K

// CHECK-LABEL: plain: unfitted
// CHECK-NEXT: inputs a[m * K + k], b[k * N + n]
// CHECK-NEXT: outputs c[m * N + n]
// CHECK-NEXT: roles rows blockIdx.y, threadIdx.y; columns blockIdx.x, threadIdx.x; terms k
// CHECK: remedy run 'approxcc profile
#pragma approx matmul
__global__ void plain(ARGUMENTS) { THREAD; SUM; c[m * N + n] = s; }

// Columns are what the output runs along.
// CHECK-LABEL: columnMajor: unfitted
// CHECK: roles rows blockIdx.x, threadIdx.x; columns blockIdx.y, threadIdx.y; batch blockIdx.z; terms k
#pragma approx matmul
__global__ void columnMajor(ARGUMENTS) {
  THREAD;
  a += blockIdx.z * M * K, b += blockIdx.z;
  SUM;
  if (s > 0) c[n * M + m] = s; else c[n * M + m] = 0;
}

// CHECK-LABEL: threeFactors: unfitted
// CHECK-NEXT: inputs a[k] * a[m * K + k], b[k * N + n]
#pragma approx matmul
__global__ void threeFactors(ARGUMENTS) {
  THREAD;
  for (int k = 0; k < K; ++k) { if (k > m) break; s += 2 * a[k] * b[k * N + n] * a[m * K + k]; }
  c[m * N + n] = s;
}

// CHECK-LABEL: stated: unfitted
// CHECK: roles rows m; columns n; terms k
#pragma approx matmul(STATED)
__global__ void stated(ARGUMENTS) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  float s = 0;
  for (int k = 0; k < K; ++k) s += a[at / N * K + k] * b[k * N + at % N];
  if (at < M * N) c[at] = s + b[at % N];
}

// CHECK-LABEL: braces: unfitted
// CHECK: terms k
#pragma approx matmul
__global__ void braces(ARGUMENTS) {
  THREAD;
  for (int k{0}; k < K; ++k) s += a[m * K + k] * b[k * N + n];
  c[m * N + n] = s;
}

#pragma approx matmul(STATED) // CHECK: :[[@LINE+1]]:{{.*}} it has an assert{{.*}} -DNDEBUG
__global__ void asserts(ARGUMENTS) { assert(a[0] > 0); THREAD; SUM; c[m * N + n] = s; }

#pragma approx matmul // CHECK: :[[@LINE+4]]:{{.*}} do not part into rows{{.*}} state the contraction
__global__ void flattened(ARGUMENTS) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x, m = at / N, n = at % (N + 1);
  float s = 0;
  SUM;
  c[at] = s;
}

#pragma approx matmul // CHECK: :[[@LINE+1]]:{{.*}} it is no product of two matrices
__global__ void gemv(ARGUMENTS) { THREAD; for (int k = 0; k < K; ++k) s += a[m * K + k] * b[k]; c[m] = s; }

#pragma approx matmul // CHECK: :[[@LINE+1]]:{{.*}} it uses shared memory; state the contraction
__global__ void tiled(ARGUMENTS) { __shared__ float t[9]; THREAD; SUM; c[m * N + n] = s + t[m]; }

#pragma approx matmul // CHECK: :[[@LINE+1]]:{{.*}} has one output a thread; state the contraction
__global__ void several(ARGUMENTS) { THREAD; SUM; for (int i = 0; i < 2; ++i) c[(m * N + n) * 2 + i] = s; }

// CHECK: :[[@LINE+1]]:{{.*}} a stated difference is of two plain elements {{.*}} '2 * b[n * K + k]' is none
#pragma approx matmul(c[m * N + n] += (a[m * K + k] - 2 * b[n * K + k]) * (a[m * K + k] - 2 * b[n * K + k]), m < M, n < N, k < K)
__global__ void scaledPoints(ARGUMENTS) { THREAD; SUM; c[m * N + n] = s; }

// CHECK: :[[@LINE+1]]:{{.*}} it subtracts doubles, and adds up their squares in a float
#pragma approx matmul(c[m * N + n] = sum((x[m * K + k] - x[n * K + k]) * (x[m * K + k] - x[n * K + k])), m < N, n < N, k < K)
__global__ void widePoints(const double* x, float* c, int N, int K) { c[threadIdx.x] = x[N * K]; }

#pragma approx matmul // CHECK: :[[@LINE+9]]:{{.*}} write the expression of 'isInside' in its place
__global__ void testInVariable(ARGUMENTS) {
  __shared__ float left[16][16], right[16][16];
  const int x = threadIdx.x, y = threadIdx.y;
  int top;
  if (M > 16) top = 16 * blockIdx.y; else top = 0;
  const bool isInside = top + x < M;
  float s = 0;
  for (int first = 0; first < K; first += 16) {
    left[y][x] = isInside ? a[(first + y) * M + top + x] : 0;
    right[y][x] = b[(first + y) * N + 16 * blockIdx.x + x];
    __syncthreads();
    for (int k = 0; k < 16; ++k) s += left[k][y] * right[k][x];
    __syncthreads();
  }
  c[(top + y) * N + 16 * blockIdx.x + x] = s;
}

#pragma approx matmul // CHECK: :[[@LINE+1]]:{{.*}} 'atomicAdd', which is an atomic operation
__global__ void atomic(ARGUMENTS) { THREAD; SUM; atomicAdd(c, s); }

#pragma approx matmul // CHECK: :[[@LINE+1]]:{{.*}} stores to 'c[0]' as well as to 'c[m * N + n]'
__global__ void twoOutputs(ARGUMENTS) { THREAD; SUM; c[m * N + n] = s; c[0] = 1; }

#pragma approx matmul // CHECK: :[[@LINE+1]]:{{.*}} changes 'at' after its first store
__global__ void movedOutput(ARGUMENTS) { THREAD; SUM; int at = m * N + n; c[at] = s; ++at; c[at] = s; }

#pragma approx matmul // CHECK: :[[@LINE+1]]:{{.*}} decides whether this is loaded or stored
__global__ void sparse(ARGUMENTS) { THREAD; SUM; const bool isBig = s > 1; if (isBig) c[m * N + n] = s; }

#pragma approx matmul // CHECK: :[[@LINE+1]]:{{.*}} may decide which address is touched
__global__ void lookUp(ARGUMENTS) { THREAD; SUM; int i = 0; if (s > 0) i = 9; c[m * N + n] = a[i]; }

#pragma approx matmul // CHECK: :[[@LINE+1]]:{{.*}} may decide which address is touched
__global__ void scatter(ARGUMENTS) { THREAD; SUM; c[0] = 0; c[0] = b[int(c[0] + s)]; }

#pragma approx matmul // CHECK: :[[@LINE+1]]:{{.*}} may decide how long a loop runs
__global__ void halving(ARGUMENTS) { THREAD; SUM; while (s > 1) s /= 2; c[m * N + n] = s; }

__device__ float doubled(float x) { while (x < 1) x *= 2; return x; }
#pragma approx matmul // CHECK: :[[@LINE+1]]:{{.*}} may decide how long a loop runs
__global__ void doubling(ARGUMENTS) { THREAD; SUM; c[m * N + n] = doubled(s); }

#pragma approx matmul // CHECK: :[[@LINE+1]]:{{.*}} makes a second sum
__global__ void twoSums(ARGUMENTS) { THREAD; float t = 0; for (int k = 0; k < K; ++k) s += a[m + k] * b[n + k], t += b[k]; c[m * N + n] = s / t; }

#pragma approx matmul // CHECK: :[[@LINE+1]]:{{.*}} carries 'a' from one term to the next
__global__ void walks(ARGUMENTS) { THREAD; for (int k = 0; k < K; ++k) { ++a; s += a[m] * b[k * N + n]; } c[m * N + n] = s; }

#pragma approx matmul // CHECK: :[[@LINE+1]]:{{.*}} reads the sum so far
__global__ void recurrent(ARGUMENTS) { THREAD; for (int k = 0; k < K; ++k) s += (a[m + k] + s) * b[k * N + n]; c[m * N + n] = s; }

#pragma approx matmul // CHECK: :[[@LINE+1]]:{{.*}} depends on both the row and the column
__global__ void banded(ARGUMENTS) { THREAD; for (int k = 0; k < m + n; ++k) s += a[m + k] * b[k * N + n]; c[m * N + n] = s; }

#pragma approx matmul // CHECK: :[[@LINE+1]]:{{.*}} leaves its loop early
__global__ void stops(ARGUMENTS) { THREAD; for (int k = 0; k < K; ++k) { if (a[k] == 0) break; s += a[m + k] * b[k * N + n]; } c[m * N + n] = s; }

#pragma approx matmul // CHECK: :[[@LINE+1]]:{{.*}} makes this sum several times
__global__ void strides(ARGUMENTS) { for (int z = 0; z < 2; ++z) { THREAD; SUM; c[(z * M + m) * N + n] = s; } }

#pragma approx matmul // CHECK: :[[@LINE]]:{{.*}} no loop that adds up products
__global__ void maximum(ARGUMENTS) { THREAD; for (int k = 0; k < K; ++k) s = fmaxf(s, a[m + k] * b[n + k]); c[m * N + n] = s; }

#pragma approx matmul // CHECK: :[[@LINE]]:{{.*}} converting 16-bit operands before they are multiplied
__global__ void inHalf(const __half* a, const __half* b, float* c, int N, int K) {
  THREAD;
  for (int k = 0; k < K; ++k) s += __half2float(a[m * K + k] * b[k * N + n]);
  c[m * N + n] = s;
}

#pragma approx matmul // CHECK: :[[@LINE+1]]:{{.*}} give a batch or a group an index of its own
__global__ void grouped(ARGUMENTS) { THREAD; a += (n + 1) / 8 * M * K; SUM; c[m * N + n] = s; }

__device__ int lane() { return threadIdx.x % 32; }
#pragma approx matmul // CHECK: :[[@LINE+1]]:{{.*}} reads the thread's index
__global__ void hidden(ARGUMENTS) { THREAD; SUM; c[m * N + n] = s + lane(); }

#pragma approx matmul(STATED) // CHECK: :[[@LINE+1]]:{{.*}} its epilogue cannot be kept: its output depends on 'threadIdx.z'
__global__ void byThread(ARGUMENTS) { THREAD; SUM; c[m * N + n] = s * threadIdx.z; }

#pragma approx matmul(STATED) // CHECK: :[[@LINE+1]]:{{.*}} uses 'rows', which its matmul() leaves out
__global__ void gathers(ARGUMENTS, const int* rows) { THREAD; for (int k = 0; k < K; ++k) s += a[rows[m] + k] * b[k * N + n]; c[m * N + n] = s; }

#pragma approx matmul(STATED) // CHECK: :[[@LINE+1]]:{{.*}} writes to 'log' as well as to 'c'
__global__ void logs(ARGUMENTS, float* log) { THREAD; for (int k = 0; k < K; ++k) log[k] = s += a[m * K + k] * b[k * N + n]; c[m * N + n] = s; }

#pragma approx matmul // CHECK: has no <<<>>> launch in this file
static __global__ void unlaunched(ARGUMENTS) { THREAD; SUM; c[m * N + n] = s; }

#pragma approx matmul // CHECK: stands before a __global__ kernel, or before the loop
__device__ float function(float x) { return x; }

#ifdef MALFORMED
// MALFORMED: :[[@LINE+1]]:{{.*}} error: 'KK' is neither an index with a bound nor a name that the kernel knows; did you mean
#pragma approx matmul(c[m * N + n] += a[m * KK + k] * b[k * N + n], m < M, n < N, k < K)
__global__ void misspelt(ARGUMENTS) {}
// MALFORMED: :[[@LINE+1]]:{{.*}} error: this matmul() is malformed: what it adds up is not a product
#pragma approx matmul(c[m * N + n] += a[m * K + k] + b[k * N + n], m < M, n < N, k < K)
__global__ void adds(ARGUMENTS) {}
// MALFORMED: :[[@LINE+1]]:{{.*}} error: this matmul() is malformed: expected expression
#pragma approx matmul(c[m * N + n] += a[m * K +] * b[k * N + n], m < M, n < N, k < K)
__global__ void unfinished(ARGUMENTS) {}
// MALFORMED: :[[@LINE+1]]:{{.*}} error: this matmul() is malformed: '++' has no place there
#pragma approx matmul(c[m * N + n] += a[m * K + k++] * b[k * N + n], m < M, n < N, k < K)
__global__ void steps(ARGUMENTS) {}
// MALFORMED: :[[@LINE+1]]:{{.*}} error: 'range' does not go with 'matmul'
#pragma approx matmul range(a, 0, 1)
__global__ void ranged(ARGUMENTS) {}
#endif


void launch(ARGUMENTS) {
  plain<<<1, 1>>>(a, b, c, M, N, K);
  columnMajor<<<1, 1>>>(a, b, c, M, N, K);
  threeFactors<<<1, 1>>>(a, b, c, M, N, K);
  stated<<<1, 1>>>(a, b, c, M, N, K);
  braces<<<1, 1>>>(a, b, c, M, N, K);
}
