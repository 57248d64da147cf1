// Regions in a header, made by macros, beside short macros and the user's own `half`, and one that calls another.
// RUN: %regions
// RUN: %compiles
// BUILD-DAG: 'fifthRoot' is approximated
// BUILD-DAG: 'outer' is approximated
// BUILD-DAG: 'inner' stays exact: it is part of 'outer'
#include "Inputs/program.h"

#include "Inputs/shared_region.cuh"

struct half {
  T value;
};

// CHECK: shared_region.cuh:{{[0-9]+}}: inner:
// CHECK: shared_region.cuh:{{[0-9]+}}: fifthRoot: unfitted
// CHECK: macros.cu:[[@LINE+1]]: outer: unfitted
#pragma approx error(2%) range(x, 0, 1)
__device__ T outer(half x) { return sqrtf(inner(x.value / 2)); }

__global__ void run(const T* x, T* out) {
  const int i = threadNumber();
  out[i] = outer({x[i]});
  out[kCount + i] = fifthRoot(1 + x[i]);
  out[2 * kCount + i] = outer({x[i] / 2 + 1.25f});
}

int main() {
  T* out = untouched(3 * kCount);
  run<<<kBlocks, kBlock>>>(between(0, 1), out);
  approximate("outer", out), approximate("macro", out + kCount), exact("beyond", out + 2 * kCount);
}
