// Code that nvcc accepts and Clang does not is refused where it matters, and only there.
// RUN: approxcc regions %s | FileCheck %s
// RUN: approxcc regions %s -- -DAT_FILE_SCOPE | FileCheck %s --check-prefix=ALL
// RUN: approxcc -c %s -DAT_FILE_SCOPE -w -o %t.o 2>&1 | FileCheck %s --check-prefix=BUILD
#define ONLY_FOR_NVCC __builtin_has_attribute(int, aligned)

__device__ float broken(float x) { return x + ONLY_FOR_NVCC; }

// CHECK: reaches: refused
// CHECK-NEXT: Clang, which approxcc reads code with, cannot parse this:
#pragma approx
__device__ float reaches(float x) { return broken(x); }

// CHECK: apart: exact
// ALL: apart: refused
// BUILD: warning: 'apart' stays exact: Clang
#pragma approx
__device__ float apart(float x) { return x; }

// An error in a declaration spoils the regions that use its name.
__device__ float gain;
struct Traits {
  static constexpr int kIsAligned = __builtin_has_attribute(gain, aligned);
};
// CHECK: usesName: refused
// CHECK-NEXT: cannot parse this: use of undeclared identifier
#pragma approx
__device__ float usesName(float x) { return x * sizeof(Traits); }

// The words that nvcc does without are supplied, so these are accepted.
struct Lens {
  template <int Power> __device__ float zoom(float x) const { return Power * cosf(x); }
  __host__ __device__ float blur(float x) const;
};
inline float Lens::blur(float x) const { return sinf(x); }
__device__ float tint(float x);
inline __host__ __device__ float tint(float x) { return expf(x); }

// CHECK: shoot<Lens>(Lens, float): unfitted
// CHECK-NEXT: inputs x
#pragma approx
template <class Optics> __device__ float shoot(Optics optics, float x) {
  for (int k = 0; k < 99; ++k) x = tint(optics.blur(optics.zoom<2>(x)));
  return x;
}
__global__ void film(float* x) { *x = shoot(Lens(), *x); }

#ifdef AT_FILE_SCOPE
int global = ONLY_FOR_NVCC;
#endif
