// Bounds a model's results, and rounds them to the outputs' types. PTX keeps subnormal numbers under --use_fast_math.
#ifndef APPROXCC_CALL_RESULTS_H
#define APPROXCC_CALL_RESULTS_H

namespace approxcc {
namespace device {

__device__ __forceinline__ float atLeast(float y, float low) {
  asm("max.f32 %0, %0, %1;" : "+f"(y) : "f"(low));
  return y;
}
__device__ __forceinline__ double atLeast(double y, double low) { return y < low ? low : y; }

__device__ __forceinline__ float atMost(float y, float high) {
  asm("min.f32 %0, %0, %1;" : "+f"(y) : "f"(high));
  return y;
}
__device__ __forceinline__ double atMost(double y, double high) { return y > high ? high : y; }

__device__ __forceinline__ bool nearestBool(float y) { return y > 0.5f; }
__device__ __forceinline__ long long nearestInteger(double y) { return __double2ll_rn(y); }

__device__ __forceinline__ float nearestHalf(float y) {
  asm("{.reg .f16 h; cvt.rn.f16.f32 h, %0; cvt.f32.f16 %0, h;}" : "+f"(y));
  return y;
}

__device__ __forceinline__ float nearestBFloat16(float y) {
  const unsigned bits = __float_as_uint(y);
  return __uint_as_float((bits + 0x7fff + (bits >> 16 & 1)) & 0xffff0000);
}

} // namespace device
} // namespace approxcc

#endif
