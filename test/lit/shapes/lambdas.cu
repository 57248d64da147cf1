// Extended lambdas as regions and around them, and lambdas inside a region.
// RUN: %regions
#include "Inputs/program.h"

template <class Function> __global__ void each(Function function) { function(threadNumber()); }
template <class Function> __global__ void map(const float* x, float* y, Function function) { y[threadNumber()] = function(x[threadNumber()]); }

// CHECK:      integral: unfitted
// CHECK-NEXT:   inputs end
#pragma approx error(2%) range(end, 1, 2)
__device__ float integral(float end) {
  float sum = 0;
  const auto add = [&, step = end / 16](auto k) { sum += step * expf(-k * step); };
  for (int k = 0; k < 16; ++k) add(k);
  return sum;
}

int main(int argc, char**) {
  float *x = between(1, 2), *y = untouched(), *z = untouched(), *w = untouched();
  const float gain = 1 + 0.5f * argc;
  double shift = 2.5;
  const int stride = 1;
  // The captures are first used in another order than they are declared in.
  // CHECK:      whole: unfitted
  // CHECK-NEXT:   inputs gain, shift, value
#pragma approx name(whole) error(2%) range(value, 1, 2) range(gain, 1, 2) range(shift, 2, 3)
  const auto whole = [=] __device__(float value) { return log(shift + value) * gain; };
  map<<<kBlocks, kBlock>>>(x, y, whole);

  each<<<kBlocks, kBlock>>>([=] __host__ __device__(int i) {
  // CHECK:      part: unfitted
  // CHECK-NEXT:   inputs x[i], gain, shift
  // CHECK-NEXT:   outputs z[i]
#pragma approx name(part) error(2%) range(x, 1, 2) range(gain, 1, 2) range(shift, 2, 3)
    z[i * stride] = sqrt(shift * gain * x[i]);
  });
  map<<<kBlocks, kBlock>>>(x, w, [] __device__(float end) { return integral(end); });
  approximate("whole", y), approximate("part", z), approximate("inside", w);
}
