// Analysis ends although the calls are past counting.
// RUN: approxcc regions %s | FileCheck %s
template <int Depth> __device__ float split(float x) {
  if constexpr (Depth == 0) return cosf(x);
  else return x > 1 ? split<Depth - 1>(x - 1) : split<Depth - 1>(x + 1);
}

// CHECK: ofNumbers: unfitted
// CHECK-NEXT: inputs x, gain
#pragma approx
__device__ float ofNumbers(float x, float gain) { return gain * split<28>(x); }

template <int Depth> __device__ void spread(float* x) {
  if constexpr (Depth == 0) *x = cosf(*x);
  else spread<Depth - 1>(x), spread<Depth - 1>(x);
}

// CHECK: throughPointers: refused
// CHECK-NEXT: it is too large to analyse; annotate a smaller part
#pragma approx
__device__ float throughPointers(float x) { return spread<28>(&x), x; }

// CHECK: smallerPart: unfitted
#pragma approx
__device__ float smallerPart(float x) { return spread<8>(&x), x; }
