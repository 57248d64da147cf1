// libcu++'s atomics are refused with a message, as the built-in ones are.
// RUN: approxcc regions %s -- -arch=sm_90 | FileCheck %s
#include <cuda/atomic>

using Counter = cuda::atomic_ref<int, cuda::thread_scope_device>;

// CHECK-LABEL: adds: refused
// CHECK-NEXT: it calls 'atomic_ref', which is an atomic operation
#pragma approx
__device__ float adds(float x, int* calls) { Counter(*calls).fetch_add(1); return x * x; }

// CHECK-LABEL: increments: refused
// CHECK-NEXT: it calls 'atomic_ref', which is an atomic operation
#pragma approx
__device__ float increments(float x, int& calls) { Counter counter(calls); ++counter; return x * x; }

// CHECK-LABEL: loads: refused
// CHECK-NEXT: it calls 'atomic_ref', which is an atomic operation
#pragma approx
__device__ float loads(float x, float* scale) { return x * cuda::atomic_ref<float>(*scale).load(); }

// CHECK-LABEL: product: refused
// CHECK-NEXT: :[[@LINE+6]]:{{.*}} which is an atomic operation
#pragma approx matmul
__global__ void product(const float* a, float* c, int* calls, int N) {
  const int m = blockIdx.y, n = threadIdx.x;
  float s = 0;
  for (int k = 0; k < N; ++k) s += a[m * N + k] * a[k * N + n];
  Counter{*calls} += 1;
  c[m * N + n] = s;
}

// The kernel around a region is followed too, to see whether its launches can be deferred.
// CHECK-LABEL: pure: exact
#pragma approx range(x, 0, 1)
__device__ float pure(float x) { return expf(x); }
__global__ void around(float* x, int* calls) {
  Counter(*calls).fetch_add(1);
  x[threadIdx.x] = pure(x[threadIdx.x]);
}

void launch(float* a, float* c, int* calls) {
  product<<<1, 1>>>(a, c, calls, 1);
  around<<<1, 1>>>(c, calls);
}
