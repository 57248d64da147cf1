// 16-bit floats, vectors, nested structs, arrays, flags, and results that are no floats.
// RUN: %regions
#include "Inputs/program.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

// CHECK:      narrow: unfitted
// CHECK-NEXT:   inputs x, y
// CHECK-NEXT:   outputs return, wide
#pragma approx error(2%) range(x, 0, 1) range(y, 1, 2)
__device__ half narrow(half x, __nv_bfloat16 y, __nv_bfloat16* wide) {
  *wide = hsqrt(y + y);
  return hexp(x) * __float2half(0.5f);
}

// CHECK:      polar: unfitted
// CHECK-NEXT:   inputs p.x, p.y{{$}}
// CHECK-NEXT:   outputs return.x, return.y
#pragma approx error(2%) range(p, 1, 2) range(p.y, 2, 3)
__device__ float2 polar(float3 p) { return make_float2(hypotf(p.x, p.y), atan2f(p.y, p.x)); }

struct Curve {
  struct {
    double level;
  } base;
  float knots[2];
};
enum class Kind : char { Rising, Falling, Flat };

// CHECK:      shaped: unfitted
// CHECK-NEXT:   inputs curve.base.level, curve.knots[0], curve.knots[1], kind, doubled
// CHECK-NEXT:   outputs out[0], out[1]
#pragma approx error(2%) range(curve, 1, 2) range(kind, 0, 2)
__device__ void shaped(const Curve& curve, Kind kind, bool doubled, float (&out)[2]) {
  float slope = 0;
  switch (kind) {
  case Kind::Rising: slope = 0.25f; break;
  case Kind::Falling: slope = -0.25f; break;
  default: break;
  }
  // Were `out` a part of `curve`, the second round would read what the first wrote: such a call runs exactly.
  for (int k = 0; k < 2; ++k) out[k] = curve.base.level + slope * curve.knots[1 - k] + (doubled ? 1 : 0);
}

// CHECK:      isInside: unfitted
#pragma approx error(2%) range(x, 0, 1) range(y, 0, 1)
__device__ bool isInside(float x, float y) { return x * x + y * y < 0.6f; }

// CHECK:      band: unfitted
#pragma approx error(2%) range(x, 0, 1)
__device__ Kind band(float x) { return static_cast<Kind>(min(2, static_cast<int>(3 * sqrtf(x)))); }

__global__ void run(const float* u, const float* v, float* results, int* labels, float* aliased) {
  const int i = threadNumber();
  __nv_bfloat16 wide;
  results[i] = narrow(u[i], 1 + v[i], &wide);
  results[kCount + i] = wide;
  const float2 p = polar({1 + u[i], 2 + v[i], NAN});
  results[2 * kCount + i] = p.x + p.y;
  Curve curve = {{1.0 + u[i]}, {1 + v[i], 2 - u[i]}};
  float out[2];
  shaped(curve, static_cast<Kind>(i % 3), i % 5 == 0, out);
  results[3 * kCount + i] = out[0] + out[1];
  shaped(curve, Kind::Rising, false, curve.knots);
  aliased[i] = curve.knots[1];
  labels[i] = isInside(u[i], v[i]);
  labels[kCount + i] = static_cast<int>(band(u[i]));
}

int main() {
  float *results = untouched(4 * kCount), *aliased = untouched();
  int* labels = untouched<int>(2 * kCount);
  run<<<kBlocks, kBlock>>>(between(0, 1), between(0, 1), results, labels, aliased);
  approximate("half", results), approximate("bfloat16", results + kCount), approximate("vector", results + 2 * kCount);
  approximate("struct", results + 3 * kCount), exact("aliased", aliased), classes("bool", labels), classes("enum", labels + kCount);
}
