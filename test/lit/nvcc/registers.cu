// Every block that the exact kernels can be launched with fits the rewritten ones.

// RUN: export APPROXCC_FORCE=1
// RUN: check() { nvcc -w -ptx %s "$@" -o %t.exact.ptx && approxcc -ptx %s "$@" -o %t.ptx && \
// RUN:   %python %S/Inputs/compare_registers.py %t.exact.ptx %t.ptx sm_90; }
// RUN: check -arch=compute_80 | FileCheck %s --check-prefix=NEEDED
// RUN: FileCheck %s < %t.ptx
// RUN: check -arch=compute_90 -G

// The user's limit is never raised, and the device linker accepts what is left.
// RUN: approxcc -cubin -arch=sm_90 -maxrregcount=36 -Werror all-warnings %s -o %t.cubin -DFEW
// RUN: cuobjdump -res-usage %t.cubin | FileCheck %s --check-prefix=LIMITED
// RUN: approxcc -dc -arch=sm_90 %s -o %t.o -DFEW && approxcc -dlink -arch=sm_90 %t.o -o %t.linked.o

// NEEDED: would not fit without its cap
// LIMITED: Function {{.*}}busy
// LIMITED-NEXT: REG:{{([12][0-9]|3[0-6]) }}

#include "Inputs/ripple.cuh"

/// Keeps `Live` values in registers across the call.
template <int Live> __device__ void work(volatile float* x) {
  float kept[Live];
#pragma unroll
  for (int i = 0; i < Live; ++i) kept[i] = x[i];
  x[0] = ripple(x[threadIdx.x], x[threadIdx.x + 1]);
#pragma unroll
  for (int i = 0; i < Live; ++i) x[i] = kept[i];
}

// CHECK-LABEL: .entry bounded(
// CHECK: .maxntid 128
// CHECK-NOT: .maxnreg
extern "C" __global__ void __launch_bounds__(128) bounded(float* x) { work<40>(x); }

// CHECK-LABEL: .entry unrelated(
// CHECK-NOT: .maxnreg
extern "C" __global__ void unrelated(float* x) { x[0] = 1; }

// CHECK-LABEL: .entry limited(
// CHECK: .maxnreg 30
extern "C" __global__ void __maxnreg__(30) limited(float* x) { work<40>(x); }

__device__ __noinline__ void callee(float* x) { work<90>(x); }
extern "C" __global__ void caller(float* x) { callee(x); }

template <int Live> __global__ void busy(float* x) { work<Live>(x); }
template __global__ void busy<40>(float*);
#ifndef FEW
template __global__ void busy<2>(float*);
template __global__ void busy<46>(float*);
template __global__ void busy<54>(float*);
template __global__ void busy<108>(float*);
#endif
