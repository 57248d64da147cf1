// The tests that send a call to exact code. NaN fails each. Those on a float input are PTX, because
// --use_fast_math would take a subnormal number for zero.
#ifndef APPROXCC_CALL_GUARD_H
#define APPROXCC_CALL_GUARD_H

#include "../protocol/formula.h"

namespace approxcc {
namespace device {

__device__ __forceinline__ bool within(float x, float low, float high) {
  unsigned holds;
  asm("{.reg .pred p; setp.ge.f32 p, %1, %2; setp.le.and.f32 p, %1, %3, p; selp.u32 %0, 1, 0, p;}"
      : "=r"(holds)
      : "f"(x), "f"(low), "f"(high));
  return holds != 0;
}

/// `holdsSoFar & within(...)`, as a chain of two instructions that needs none to join them.
__device__ __forceinline__ bool stillWithin(bool holdsSoFar, float x, float low, float high) {
  unsigned holds = holdsSoFar;
  asm("{.reg .pred p; setp.ne.u32 p, %0, 0; setp.ge.and.f32 p, %1, %2, p; setp.le.and.f32 p, %1, %3, p; "
      "selp.u32 %0, 1, 0, p;}"
      : "+r"(holds)
      : "f"(x), "f"(low), "f"(high));
  return holds != 0;
}

/// In one instruction, for an input or its feature that is that small just where the input is in its range.
__device__ __forceinline__ bool stillSmall(bool holdsSoFar, float feature, float largest) {
  unsigned holds = holdsSoFar;
  asm("{.reg .pred p; .reg .f32 size; setp.ne.u32 p, %0, 0; abs.f32 size, %1; setp.le.and.f32 p, size, %2, "
      "p; "
      "selp.u32 %0, 1, 0, p;}"
      : "+r"(holds)
      : "f"(feature), "f"(largest));
  return holds != 0;
}

__device__ __forceinline__ bool stillWithin(bool holdsSoFar, double x, double low, double high) {
  return holdsSoFar & (x >= low) & (x <= high);
}

__device__ __forceinline__ bool within(double x, double low, double high) { return (x >= low) & (x <= high); }

__device__ __forceinline__ bool equals(float x, float value) {
  unsigned holds;
  asm("{.reg .pred p; setp.eq.f32 p, %1, %2; selp.u32 %0, 1, 0, p;}" : "=r"(holds) : "f"(x), "f"(value));
  return holds != 0;
}

__device__ __forceinline__ bool equals(double x, double value) { return x == value; }

template <class Real> __device__ __forceinline__ Real quickLog2(Real x) {
  auto result = static_cast<float>(x);
  asm("lg2.approx.f32 %0, %0;" : "+f"(result));
  return result;
}

/// Whether an output's type, whose largest value is `largest`, can hold it.
__device__ __forceinline__ bool fits(float y, float largest) { return ::fabsf(y) <= largest; }
__device__ __forceinline__ bool fits(double y, double largest) { return ::fabs(y) <= largest; }

/// The register cap finds rewritten kernels by this comment. A network has one of its own.
__device__ __forceinline__ void markKernel() { asm volatile("// approxcc model"); }

/// For the tuner's trials of data that leaves the domain: true for `limit` in 2^32 calls.
__device__ __forceinline__ bool isStray(unsigned limit, float input) {
  const unsigned thread = (blockIdx.x + blockIdx.y * 0x10001) * 1024 + threadIdx.x + threadIdx.y * 0x9e37;
  const unsigned bits = thread * 0x9e3779b1U + __float_as_uint(input);
  return (bits ^ bits >> 15) * 0x846ca68bU < limit;
}

/// The same for all calls of a warp, and true for `limit` in 2^32 warps of a grid.
__device__ __forceinline__ bool isExactWarp(unsigned limit) {
  const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  unsigned bits = (block * 32 + thread / 32 + 1) * 0x9e3779b1U;
  bits = (bits ^ bits >> 16) * 0x7feb352dU;
  return (bits ^ bits >> 15) * 0x846ca68bU <= limit;
}

} // namespace device
} // namespace approxcc

#endif
