// A tiled kernel would drop or repeat what a destructor does, wherever its object dies.
// RUN: approxcc regions %s -- -arch=sm_90 | FileCheck %s

#define ARGUMENTS const float *a, float *c, int N
#define STATED c[m * N + n] += a[m * N + k] * a[k * N + n], m < N, n < N, k < N
#define PRODUCT(first, term)                                                        \
  const int m = blockIdx.y, n = threadIdx.x;                                        \
  float s = 0;                                                                      \
  first;                                                                            \
  for (int k = 0; k < N; ++k) s += term(a[m * N + k]) * a[k * N + n];               \
  c[m * N + n] = s

__device__ int deaths;
struct Counted {
  __device__ float operator()(float x) const { return x; }
  __device__ ~Counted() { atomicAdd(&deaths, 1); }
};
struct Derived : Counted {};
struct Holder { Derived parts[2]; };
struct Stamp {
  float& last;
  __device__ ~Stamp() { last = 1; }
};
struct Tidy {
  int used = 1;
  __device__ float operator()(float x) const { return x; }
  __device__ ~Tidy() { used = 0; }
};
__device__ float holds(float x) { Holder holder; return x; }

// CHECK-LABEL: temporary: refused
// CHECK-NEXT: it reaches 'atomicAdd', which is an atomic operation
#pragma approx matmul
__global__ void temporary(ARGUMENTS) { PRODUCT(, Counted()); }

// CHECK-LABEL: local: refused
// CHECK-NEXT: 'counted' has a destructor
#pragma approx matmul
__global__ void local(ARGUMENTS) { PRODUCT(Counted counted, ); }

// CHECK-LABEL: calleesLocal: refused
// CHECK-NEXT: it reaches 'atomicAdd'
#pragma approx matmul
__global__ void calleesLocal(ARGUMENTS) { PRODUCT(, holds); }

// CHECK-LABEL: throughReference: refused
// CHECK-NEXT: it calls '~Stamp', which writes through a pointer or a reference
#pragma approx matmul
__global__ void throughReference(ARGUMENTS) { PRODUCT(Stamp{c[N * N]}, ); }

// CHECK-LABEL: statedTemporary: refused
// CHECK-NEXT: it reaches 'atomicAdd'
#pragma approx matmul(STATED)
__global__ void statedTemporary(ARGUMENTS) { PRODUCT(, Counted()); }

// CHECK-LABEL: statedLocal: refused
// CHECK-NEXT: it reaches 'atomicAdd'
#pragma approx matmul(STATED)
__global__ void statedLocal(ARGUMENTS) { PRODUCT(Holder holder, ); }

// CHECK-LABEL: harmless: unfitted
#pragma approx matmul
__global__ void harmless(ARGUMENTS) { PRODUCT(, Tidy()); }

void launch(ARGUMENTS) {
  temporary<<<1, 1>>>(a, c, N);
  local<<<1, 1>>>(a, c, N);
  calleesLocal<<<1, 1>>>(a, c, N);
  throughReference<<<1, 1>>>(a, c, N);
  statedTemporary<<<1, 1>>>(a, c, N);
  statedLocal<<<1, 1>>>(a, c, N);
  harmless<<<1, 1>>>(a, c, N);
}
