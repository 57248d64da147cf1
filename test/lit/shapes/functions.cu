// Results, pointer and reference outputs, helpers, overloads, namespaces, default arguments and host callers.
// RUN: %regions
#include "Inputs/program.h"

namespace wave::detail {
constexpr float kDamping = 0.5f;
__host__ __device__ float damped(float x, float rate = kDamping) { return expf(-rate * x); }

// CHECK:      phase: unfitted
// CHECK-NEXT:   inputs angle, gain
// CHECK-NEXT:   outputs return, sine, cosine
#pragma approx error(2%) range(angle, 0, 1) range(gain, 1, 2)
__device__ float phase(float angle, float gain, float* sine, float& cosine) {
  sincosf(angle, sine, &cosine);
  return gain * damped(angle);
}

// CHECK:      swell: unfitted
// CHECK-NEXT:   inputs x{{$}}
#pragma approx error(2%) range(x, 0, 2 * kDamping)
__host__ __device__ float swell(float x, int /*unused*/ = 0) {
  x *= 2;
  return damped(x, 1) + x;
}

// CHECK:      swell: unfitted
// CHECK-NEXT:   inputs x, y
#pragma approx error(2%) range(x, 0, 1) range(y, 1, 3)
__device__ double swell(double x, double y) {
  if (x > 0.5) return log(y + 1) + 0.5;
  return log(y + 1) + x;
}
} // namespace wave::detail

// CHECK:      series: unfitted
#pragma approx error(2%) range(x, 0, 1)
__host__ __device__ constexpr float series(float x) {
  float sum = 0;
  for (int k = 1; k <= 8; ++k) sum = sum * x + 1;
  return sum;
}
static_assert(series(1) == 8, "a constant expression stays exact");

__global__ void run(const float* x, const float* gain, float* a, float* b, float* c, float* d, double* e, float* f, float* beyond) {
  using namespace wave::detail;
  const int i = threadNumber();
  a[i] = phase(x[i], gain[i], &b[i], c[i]);
  d[i] = swell(x[i]);
  e[i] = swell(static_cast<double>(x[i]), gain[i] + 0.5);
  f[i] = series(x[i]);
  beyond[i] = series(x[i] + 1.5f);
}

int main() {
  float *a = untouched(), *b = untouched(), *c = untouched(), *d = untouched(), *f = untouched(), *beyond = untouched();
  double* e = untouched<double>();
  run<<<kBlocks, kBlock>>>(between(0, 1), between(1, 2), a, b, c, d, e, f, beyond);
  approximate("phase", a), approximate("sine", b), approximate("cosine", c), approximate("swell", d);
  approximate("overload", e), approximate("series", f), exact("beyond", beyond);
  exact("host", generate([] { return wave::detail::swell(static_cast<float>(uniform(0, 1))); }));
}
