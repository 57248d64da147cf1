// How each precision rounds its operands, and what type of fragment it multiplies.
#ifndef APPROXCC_MATRIX_ARITHMETIC_H
#define APPROXCC_MATRIX_ARITHMETIC_H

#include "../protocol/matrix_settings.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

namespace approxcc {
namespace matrix {

namespace wmma = ::nvcuda::wmma;

template <class To, class From> __device__ __forceinline__ To withBitsOf(const From& from) {
  static_assert(sizeof(To) == sizeof(From), "");
  To to;
  memcpy(static_cast<void*>(&to), static_cast<const void*>(&from), sizeof to);
  return to;
}

template <class Number> __device__ __forceinline__ Number plain(Number number) { return number; }
__device__ __forceinline__ float plain(__half number) { return __half2float(number); }
__device__ __forceinline__ float plain(__nv_bfloat16 number) { return __bfloat162float(number); }

/// Four rounded numbers are a Quad. Operands that vanish may touch none of a sum's first `kTrustedBits` bits.
template <class Type> struct SixteenBits {
  using Number = Type;
  using Element = Type;
  using Quad = uint2;
  static constexpr int kDepth = 16, kParts = 1, kTrustedBits = 10;
  static constexpr bool kIsInGroups = false;
};

template <Precision> struct Arithmetic;

template <> struct Arithmetic<Precision::Fp16> : SixteenBits<__half> {
  static constexpr bool kIsNarrow = true;

  static __device__ __forceinline__ void round(float4 x, Quad* parts) {
    parts[0] = {withBitsOf<unsigned>(__floats2half2_rn(x.x, x.y)),
                withBitsOf<unsigned>(__floats2half2_rn(x.z, x.w))};
  }
};

/// A high and a low part. Of their four products, the one of the low parts is left out.
template <> struct Arithmetic<Precision::Split> : Arithmetic<Precision::Fp16> {
  static constexpr int kParts = 2, kTrustedBits = 16;

  static __device__ __forceinline__ void round(float4 x, Quad* parts) {
    Arithmetic<Precision::Fp16>::round(x, parts);
    const float2 first = __half22float2(withBitsOf<__half2>(parts[0].x));
    const float2 second = __half22float2(withBitsOf<__half2>(parts[0].y));
    Arithmetic<Precision::Fp16>::round({x.x - first.x, x.y - first.y, x.z - second.x, x.w - second.y},
                                       parts + 1);
  }
};

#if __CUDA_ARCH__ >= 800

template <> struct Arithmetic<Precision::Bf16> : SixteenBits<__nv_bfloat16> {
  static constexpr bool kIsNarrow = false;

  static __device__ __forceinline__ void round(float4 x, Quad* parts) {
    parts[0] = {withBitsOf<unsigned>(__floats2bfloat162_rn(x.x, x.y)),
                withBitsOf<unsigned>(__floats2bfloat162_rn(x.z, x.w))};
  }
};

template <> struct Arithmetic<Precision::Tf32> {
  using Number = float;
  using Element = wmma::precision::tf32;
  using Quad = float4;
  static constexpr int kDepth = 8, kParts = 1, kTrustedBits = 10;
  static constexpr bool kIsInGroups = false;
  static constexpr bool kIsNarrow = false;

  static __device__ __forceinline__ void round(float4 x, Quad* parts) {
    parts[0] = {wmma::__float_to_tf32(x.x), wmma::__float_to_tf32(x.y), wmma::__float_to_tf32(x.z),
                wmma::__float_to_tf32(x.w)};
  }
};

#else

// Turing has neither, and split fp16 is more accurate than both.
template <> struct Arithmetic<Precision::Bf16> : Arithmetic<Precision::Split> {};
template <> struct Arithmetic<Precision::Tf32> : Arithmetic<Precision::Split> {};

#endif

} // namespace matrix
} // namespace approxcc

#endif
