// From inputs to features, and from the last layer's columns to outputs, as in docs/internals/formats.md.
// Float arithmetic is PTX wherever --use_fast_math would flush a subnormal input or output to zero.
#ifndef APPROXCC_CALL_TRANSFORMS_H
#define APPROXCC_CALL_TRANSFORMS_H

namespace approxcc {
namespace device {

__device__ __forceinline__ float times(float a, float b) {
  asm("mul.rn.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}
__device__ __forceinline__ double times(double a, double b) { return a * b; }

__device__ __forceinline__ float minus(float a, float b) {
  asm("sub.rn.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}
__device__ __forceinline__ double minus(double a, double b) { return a - b; }

__device__ __forceinline__ float logOf(float x) {
  asm("lg2.approx.f32 %0, %0;" : "+f"(x));
  return x;
}

__device__ __forceinline__ float sqrtOf(float x) {
  asm("sqrt.approx.f32 %0, %0;" : "+f"(x));
  return x;
}
__device__ __forceinline__ double sqrtOf(double x) { return ::sqrt(x); }

/// The same for numbers that are not subnormal, in a quarter of the instructions.
__device__ __forceinline__ float logOfNormal(float x) {
  asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}
__device__ __forceinline__ float sqrtOfNormal(float x) {
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

/// As precise as a feature can use, within 2^-21, in a tenth of the instructions of log2().
__device__ __forceinline__ double logOf(double x) {
  constexpr double kLeastNormal = 2.2250738585072014e-308, kTwoTo64 = 18446744073709551616.0;
  const bool isTiny = x < kLeastNormal;
  const double normal = isTiny ? x * kTwoTo64 : x;
  const unsigned high = __double2hiint(normal), low = __double2loint(normal);
  const int exponent = static_cast<int>(high >> 20) - (isTiny ? 1023 + 64 : 1023);
  const float fraction = __uint_as_float(0x3f800000 | (__funnelshift_l(low, high, 3) & 0x7fffff));
  return exponent + static_cast<double>(logOfNormal(fraction));
}

__device__ __forceinline__ float plusSquare(float sum, float x) { return __fmaf_rn(x, x, sum); }

__device__ __forceinline__ float overRoot(float x, float normal) {
  asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(normal));
  return times(x, normal);
}

__device__ __forceinline__ float asinhOf(float x) { return ::asinhf(x); }
__device__ __forceinline__ double asinhOf(double x) { return ::asinh(x); }

/// For a centre so near to 0 that the rounding of `offset` is far below that of fp16. It rounds down, so that 0 and the number
/// below it have different features.
__device__ __forceinline__ float fusedFeature(float t, float scale, float offset) {
  asm("fma.rm.f32 %0, %0, %1, %2;" : "+f"(t) : "f"(scale), "f"(offset));
  return t;
}

__device__ __forceinline__ float feature(float t, float center, float scale) {
  return times(minus(t, center), scale);
}
__device__ __forceinline__ float feature(double t, double center, double scale) {
  return static_cast<float>((t - center) * scale);
}

/// Volatile, so that it is made before the network: one sum then stays in a register, not all the features.
template <int N>
__device__ __forceinline__ float weightedSum(const float* features, const float (&factors)[N]) {
  float sum = 0;
#pragma unroll
  for (int k = 0; k < N; ++k)
    asm volatile("fma.rn.f32 %0, %1, %2, %0;" : "+f"(sum) : "f"(factors[k]), "f"(features[k]));
  return sum;
}

__device__ __forceinline__ float rescaled(float u, float scale, float center) {
  asm("fma.rn.f32 %0, %0, %1, %2;" : "+f"(u) : "f"(scale), "f"(center));
  return u;
}
__device__ __forceinline__ double rescaled(float u, double scale, double center) {
  return __fma_rn(static_cast<double>(u), scale, center);
}

__device__ __forceinline__ float expOf(float t) {
  asm("ex2.approx.f32 %0, %0;" : "+f"(t));
  return t;
}
__device__ __forceinline__ double expOf(double t) { return ::exp2(t); }

__device__ __forceinline__ float sinhOf(float t) { return ::sinhf(t); }
__device__ __forceinline__ double sinhOf(double t) { return ::sinh(t); }

/// The first class with the largest score.
template <class Real, int N>
__device__ __forceinline__ Real bestClass(const float* scores, const Real (&classes)[N]) {
  float best = scores[0];
  Real choice = classes[0];
#pragma unroll
  for (int i = 1; i < N; ++i) {
    choice = scores[i] > best ? classes[i] : choice;
    best = ::fmaxf(best, scores[i]);
  }
  return choice;
}

} // namespace device
} // namespace approxcc

#endif
