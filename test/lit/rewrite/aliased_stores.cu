// Generated code stores each output once. Where that could change which store wins, such a call runs exactly.
// RUN: approxcc rewrite %s -- --approx-force | FileCheck %s

// CHECK: void restored(
// CHECK: ::approxcc::apart(*a, *b)
#pragma approx error(5%) range(a, 1, 2)
__device__ void restored(float* a, float* b) {
  const float old = *a;
  *b = sqrtf(old);
  *a = old;
}

// CHECK: void overwritten(
// CHECK: ::approxcc::apart(v[j], v[i])
#pragma approx error(20%) range(x, 1, 2)
__device__ void overwritten(float x, float* v, int i, int j) {
  v[i] = sqrtf(x);
  v[j] = x * x;
  if (x > 1.5f) v[i] = cbrtf(x);
}
