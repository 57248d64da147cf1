// Whatever lies between a difference and the region is copied, so the model is only in the kernel of harmless calls.
// RUN: approxcc -ptx %s -arch=sm_90 --extended-lambda --approx-force -o %t.ptx 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SAID --implicit-check-not=warning
// RUN: FileCheck %s --implicit-check-not='approxcc network' < %t.ptx
// SAID: remark: 'f' runs exactly in this call: its result is differenced {{.*}}; 'approxcc regions' lists {{[0-9]+}} more
// RUN: approxcc -fatbin %s -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90 \
// RUN:   --extended-lambda --approx-force --approx-strict -o %t.fatbin
// RUN: not approxcc rewrite %s -- -arch=sm_90 --extended-lambda --approx-force 2>&1 | FileCheck %s --check-prefix=SHOWN
// SHOWN: this call lies inside a macro, so its rewritten source cannot be shown; a compile does rewrite it
#pragma approx error(5%) range(x, 1, 2)
__host__ __device__ inline float f(float x) { return powf(x, x); }

extern "C" __device__ float plainC(float x) { return 2 * f(x); }
namespace {
[[nodiscard]] static __device__ auto hidden(float x) -> float { return x > 0 ? x * ::f(x) : 0; }
}
namespace outer::inner {
template <int N, class Real = float> __device__ Real scaled(Real x) { return N * f(x); }
__device__ float overloaded(float x, float y = 1) { return y * f(x); }
__device__ float overloaded(int) { return 0; }
}
using outer::inner::overloaded;
class Shape {
  static __device__ float secret(float x) { return f(x); }
  float size = 2;

public:
  __device__ float area(float x) const { return size * secret(x); }
  template <class Real> static __device__ Real rim(Real x) { return secret(x) + 1; }
};
#define TWICE(x) (2 * f(x))
#define ALL(USE) USE(plainC) USE(hidden) USE(outer::inner::scaled<3>) USE(overloaded) USE(Shape().area) USE(Shape::rim) USE(TWICE)
#define DIFFERENCE(g) *out++ = g(x + h) - g(x);
#define VALUE(g) *out++ = g(x);

// CHECK-LABEL: .entry differences(
extern "C" __global__ void differences(float* out, float x, float h) {
  ALL(DIFFERENCE)
  *out = x > 0 ? x :f(x + h) - f(x);
}

template <class Function> __global__ void each(Function function) { function(threadIdx.x); }
void launch(float* a, float h) {
  each<<<1, 32>>>([=] __device__(int i) { a[i] = f(a[i] + h) - f(a[i]); });
}

// CHECK-LABEL: .entry values(
// CHECK-COUNT-7: approxcc network
extern "C" __global__ void values(float* out, float x) {
  __syncthreads();
  ALL(VALUE)
}
