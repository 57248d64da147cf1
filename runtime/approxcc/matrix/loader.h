// Loads operands into registers. What is loaded stays as it is where possible: converting it would wait for the load,
// which the products should hide.
#ifndef APPROXCC_MATRIX_LOADER_H
#define APPROXCC_MATRIX_LOADER_H

#include "scale.h"
#include "slices.h"

namespace approxcc {
namespace matrix {

template <class Source> struct Loader {
  static __device__ __forceinline__ float load(Source source) {
    return matrix::narrowed(matrix::loaded(source));
  }
  static __device__ __forceinline__ void unpackFour(float*, bool) {}
};

template <> struct Loader<const float*> {
  static __device__ __forceinline__ float load(const float* address) { return *address; }
  static __device__ __forceinline__ void loadFour(const float* address, float* held) {
    const float4 four = *reinterpret_cast<const float4*>(address);
    held[0] = four.x, held[1] = four.y, held[2] = four.z, held[3] = four.w;
  }
  static __device__ __forceinline__ void unpackFour(float*, bool) {}
};

template <class Number> struct SixteenBitLoader {
  static __device__ __forceinline__ float load(const Number* address) {
    return __uint_as_float(*reinterpret_cast<const unsigned short*>(address));
  }
  static __device__ __forceinline__ void loadFour(const Number* address, float* held) {
    const uint2 four = *reinterpret_cast<const uint2*>(address);
    held[0] = held[1] = __uint_as_float(four.x);
    held[2] = held[3] = __uint_as_float(four.y);
  }
  static __device__ __forceinline__ void unpackFour(float* held, bool isPacked) {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const unsigned bits = __float_as_uint(held[i]) >> (isPacked ? i % 2 * 16 : 0);
      held[i] = matrix::plain(withBitsOf<Number>(static_cast<unsigned short>(bits)));
    }
  }
};
template <> struct Loader<const __half*> : SixteenBitLoader<__half> {};
template <> struct Loader<const __nv_bfloat16*> : SixteenBitLoader<__nv_bfloat16> {};

} // namespace matrix
} // namespace approxcc

#endif
