// How an index is spelt decides neither whether a kernel is accepted, nor what its stored measurements are called.
// RUN: approxcc regions %s -- -arch=sm_90 | FileCheck %s
// RUN: approxcc regions --json %s -- -arch=sm_90 | FileCheck %s --check-prefix=STORED

#define ARGUMENTS const float *a, const float *b, float *c, int N
#define THREAD                                                                                               \
  const int m = blockIdx.y * blockDim.y + threadIdx.y, n = blockIdx.x * blockDim.x + threadIdx.x;            \
  float s = 0

template <int Width> __device__ int rowStart(int row) { return row * Width; }
template <class T> __device__ T load(const T* p, int i) { return p[i]; }

// Fingerprints hold the operands' order and their names.
// CHECK-LABEL: templateInIndex: unfitted
// CHECK-NEXT: inputs a[m * N + k], b[k * N + n]
// STORED: "fingerprint": "738f1d0852ab61b6"
#pragma approx matmul metric(l2)
__global__ void templateInIndex(ARGUMENTS) {
  THREAD;
  for (int k = 0; k < N; ++k) s += a[m * N + k] * b[k * N + n];
  c[rowStart<64>(n) + m] = s;
}

// CHECK-LABEL: templateInFactor: unfitted
// STORED: "fingerprint": "94c9ba522220856e"
#pragma approx matmul metric(l2)
__global__ void templateInFactor(ARGUMENTS) {
  THREAD;
  for (int k = 0; k < N; ++k) s += -load<float>(a, m * N + k) * a[k] * b[k * N + n];
  c[m * N + n] = s;
}

// CHECK-LABEL: parentheses: unfitted
// CHECK: roles rows blockIdx.y, threadIdx.y; columns blockIdx.x, threadIdx.x; terms k
#pragma approx matmul metric(l2)
__global__ void parentheses(ARGUMENTS) {
  const int m = (blockIdx.y) * (blockDim.y) + (threadIdx.y), n = blockIdx.x * 16 + ((threadIdx.x));
  float s = 0;
  for (int k = 0; k < N; ++k) s += a[m * N + k] * b[k * N + n];
  c[m * N + n] = s;
}

// The tiled kernel could not hide this name with a local.
// CHECK-LABEL: qualified: refused
// CHECK-NEXT: it names the thread's index with `::`
#pragma approx matmul metric(l2)
__global__ void qualified(ARGUMENTS) {
  const int m = blockIdx.y, n = (::threadIdx.x);
  float s = 0;
  for (int k = 0; k < N; ++k) s += a[m * N + k] * b[k * N + n];
  c[m * N + n] = s;
}

// CHECK-LABEL: counterSetAgain: unfitted
#pragma approx matmul metric(l2)
__global__ void counterSetAgain(ARGUMENTS) {
  THREAD;
  int k;
  for (k = 0; k < N; ++k) s += a[m * N + k] * b[k * N + n];
  k = m * N + n;
  c[k] = s;
}

// CHECK-LABEL: counterSetAtTimes: refused
// CHECK-NEXT: it uses 'k' after the loop has changed it
#pragma approx matmul metric(l2)
__global__ void counterSetAtTimes(ARGUMENTS) {
  THREAD;
  int k;
  for (k = 0; k < N; ++k) s += a[m * N + k] * b[k * N + n];
  if (m > 3) k = 0;
  c[m * N + n] = s + k;
}

void launch(ARGUMENTS) {
  templateInIndex<<<1, 1>>>(a, b, c, N);
  templateInFactor<<<1, 1>>>(a, b, c, N);
  parentheses<<<1, 1>>>(a, b, c, N);
  qualified<<<1, 1>>>(a, b, c, N);
}
