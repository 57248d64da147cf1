// Inline assembly gets one verdict in a region, in a kernel that defers one, and in a matrix region.
// RUN: approxcc regions --json %s -- -arch=sm_90 --approx-force -DCODE=PURE | FileCheck %s --check-prefix=PURE
// RUN: for code in PINNED UNLISTED BORROWS; do \
// RUN:   approxcc regions --json %s -- -arch=sm_90 --approx-force -DCODE=$code | FileCheck %s --check-prefix=EFFECT || exit 1; done
// RUN: approxcc regions %s -- -arch=sm_90 -DCODE=PURE | FileCheck %s

#define PURE asm("{ .reg .pred p; setp.gt.f32 p, %1, 0f00000000; selp.f32 %0, %1, 0f00000000, p; }" : "=f"(x) : "f"(x))
#define PINNED asm volatile("neg.f32 %0, %1;" : "=f"(x) : "f"(x))
#define UNLISTED asm("neg.f32 %0, %1; trap;" : "=f"(x) : "f"(x))
#define BORROWS asm(".reg .f32 kept; mov.f32 kept, %0;" : : "f"(x)); asm("mov.f32 %0, kept;" : "=f"(x))

#define ARGUMENTS const float *a, float *c
#define SUM                            \
  int m = blockIdx.x, n = threadIdx.x; \
  float s = 0;                         \
  for (int k = 0; k < 9; ++k) s += a[m * 9 + k] * a[k * 9 + n]

__device__ float helper(float x) { CODE; return x; }

// PURE-NOT: {{refused|in the kernel}}
// PURE: "name": "product"
// PURE-NOT: refused
// PURE: "name": "indexes"
// EFFECT: inline assembly that may have an effect
#pragma approx
__device__ float region(float x) { return sinf(helper(x)); }

// EFFECT: in the kernel 'kernel', this inline assembly may do more than arithmetic
#pragma approx range(x, 1, 2)
__device__ float plain(float x) { return sinf(x); }
__global__ void kernel(float* a) { *a = helper(plain(*a)); }

// EFFECT: inline assembly, which may have an effect
// EFFECT: "name": "indexes"
#pragma approx matmul
__global__ void product(ARGUMENTS) { SUM; c[m * 9 + n] = helper(s); }

void launch(float* a) { kernel<<<1, 1>>>(a); product<<<1, 1>>>(a, a); }

// In a matrix region's own code, an output of assembly counts as an assignment.
#pragma approx matmul // CHECK: :[[@LINE+1]]:{{.*}} may decide which address is touched
__global__ void indexes(ARGUMENTS) { SUM; int i; asm("cvt.rzi.s32.f32 %0, %1;" : "=r"(i) : "f"(s)); c[m * 9 + n] = a[i]; }

#pragma approx matmul // CHECK: :[[@LINE+1]]:{{.*}} changes 'm' after its first store
__global__ void moves(ARGUMENTS) { SUM; c[m * 9 + n] = s; asm("add.s32 %0, %0, 1;" : "+r"(m)); c[m * 9 + n] = s; }

#pragma approx matmul // CHECK: :[[@LINE+1]]:{{.*}} inline assembly, which may have an effect
__global__ void stores(ARGUMENTS) { SUM; c[m * 9 + n] = s; asm("neg.f32 %0, %1;" : "=f"(c[99]) : "f"(s)); }

// The assembly makes the row depend on the column.
#pragma approx matmul // CHECK: :[[@LINE+5]]:{{.*}} it is no product of two matrices
__global__ void mixes(ARGUMENTS) {
  int m = blockIdx.x, n = threadIdx.x;
  asm("add.s32 %0, %0, %1;" : "+r"(m) : "r"(n));
  float s = 0;
  for (int k = 0; k < 9; ++k) s += a[m * 9 + k] * a[k * 9 + n];
  c[m * 9 + n] = s;
}
