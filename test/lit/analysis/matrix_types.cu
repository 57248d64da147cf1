// A kernel gets one verdict, however the type of its cast is spelt.
// RUN: for type in int Count ns::Count 'const Count' 'Of<int>::type' int32_t 'decltype(M)' T Local; do \
// RUN:   approxcc regions %s -- "-DTYPE=$type" | FileCheck %s || exit 1; done
#include <cstdint>

typedef int Count;
namespace ns { using Count = int; }
template <class Type> struct Of { using type = Type; };
__device__ int load_t(const short* p) { return *p; }

#define PRODUCT(test)                                                                                   \
  using Local = int;                                                                                    \
  const int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x; \
  float sum = 0;                                                                                        \
  for (int k = 0; k < M; ++k) {                                                                         \
    if (k == column) continue;                                                                          \
    if (test == row) continue;                                                                          \
    sum += a[row * M + k] * a[k * M + column];                                                          \
  }                                                                                                     \
  c[row * M + column] = sum

// CHECK: loads{{.*}}: refused
// CHECK-NEXT: loads from memory after a test of the other operand
#pragma approx matmul
template <class T> __global__ void loads(const float* a, float* c, const short* p, int M) { PRODUCT((TYPE)*(p + k)); }

// CHECK: calls{{.*}}: refused
#pragma approx matmul
__global__ void calls(const float* a, float* c, const short* p, int M) { PRODUCT(load_t(p + k)); }

// CHECK: computes{{.*}}: unfitted
#pragma approx matmul
template <class T> __global__ void computes(const float* a, float* c, int size_t_, int M) {
  PRODUCT((TYPE)-k + static_cast<TYPE>(size_t_) * 2);
}

void launch(float* a, float* c, short* p) {
  loads<int><<<1, 1>>>(a, c, p, 1);
  calls<<<1, 1>>>(a, c, p, 1);
  computes<int><<<1, 1>>>(a, c, 1, 1);
}
