// Activation functions on two sums at once: fp16 in one word, or two floats.
// They are PTX, so that no compiler flag or cuda_fp16.h macro changes them, and so that -G adds no branch.
#ifndef APPROXCC_NETWORK_ACTIVATIONS_H
#define APPROXCC_NETWORK_ACTIVATIONS_H

#include "../protocol/network_layout.h"

namespace approxcc {
namespace device {

__device__ __forceinline__ unsigned toHalves(float2 pair) {
  unsigned halves;
#if __CUDA_ARCH__ >= 800
  asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(halves) : "f"(pair.x), "f"(pair.y));
#else
  asm("{.reg .f16 x, y; cvt.rn.f16.f32 x, %1; cvt.rn.f16.f32 y, %2; mov.b32 %0, {x, y};}"
      : "=r"(halves)
      : "f"(pair.x), "f"(pair.y));
#endif
  return halves;
}

__device__ __forceinline__ float2 toFloats(unsigned halves) {
  float2 pair;
  asm("{.reg .f16 x, y; mov.b32 {x, y}, %2; cvt.f32.f16 %0, x; cvt.f32.f16 %1, y;}"
      : "=f"(pair.x), "=f"(pair.y)
      : "r"(halves));
  return pair;
}

/// What rounding `pair` to `high` lost.
__device__ __forceinline__ unsigned lowHalves(float2 pair, unsigned high) {
  const float2 rounded = toFloats(high);
  return toHalves(float2{pair.x - rounded.x, pair.y - rounded.y});
}

constexpr unsigned kHalfOnes = 0x3c003c00;
constexpr unsigned kHalfSigns = 0x80008000;

template <Activation> struct Activate;

/// Keeps a NaN, so that an overflow in any layer reaches the outputs.
template <> struct Activate<Activation::Relu> {
  static __device__ __forceinline__ unsigned halves(unsigned z) {
#if __CUDA_ARCH__ >= 800
    // z * 1 - 0, rather than max: that shares its pipeline with the guard.
    asm("fma.rn.relu.f16x2 %0, %0, %1, %2;" : "+r"(z) : "r"(kHalfOnes), "r"(kHalfSigns));
#else
    asm("{.reg .b32 keep; set.gtu.u32.f16x2 keep, %0, %1; and.b32 %0, %0, keep;}" : "+r"(z) : "r"(0));
#endif
    return z;
  }

  static __device__ __forceinline__ float precise(float z) {
#if __CUDA_ARCH__ >= 800
    asm("max.NaN.f32 %0, %0, 0f00000000;" : "+f"(z));
#else
    asm("{.reg .pred keep; setp.gtu.f32 keep, %0, 0f00000000; selp.f32 %0, %0, 0f00000000, keep;}" : "+f"(z));
#endif
    return z;
  }

  static __device__ __forceinline__ unsigned mixed(float2 z) {
#if __CUDA_ARCH__ >= 800
    unsigned result;
    asm("cvt.rn.relu.f16x2.f32 %0, %2, %1;" : "=r"(result) : "f"(z.x), "f"(z.y));
    return result;
#else
    return halves(toHalves(z));
#endif
  }
};

/// ReLU's square: smooth, at ReLU's price.
template <> struct Activate<Activation::Square> {
  static __device__ __forceinline__ unsigned halves(unsigned z) {
#if __CUDA_ARCH__ >= 800
    asm("{.reg .b32 size; abs.f16x2 size, %0; fma.rn.relu.f16x2 %0, %0, size, %1;}"
        : "+r"(z)
        : "r"(kHalfSigns));
#else
    z = Activate<Activation::Relu>::halves(z);
    asm("mul.rn.f16x2 %0, %0, %0;" : "+r"(z));
#endif
    return z;
  }

  static __device__ __forceinline__ float precise(float z) {
    return Activate<Activation::Relu>::precise(__fmul_rn(z, ::fabsf(z)));
  }

  static __device__ __forceinline__ unsigned mixed(float2 z) {
    return Activate<Activation::Relu>::mixed(
        float2{__fmul_rn(z.x, ::fabsf(z.x)), __fmul_rn(z.y, ::fabsf(z.y))});
  }
};

template <> struct Activate<Activation::Tanh> {
  static __device__ __forceinline__ unsigned halves(unsigned z) {
#if __CUDA_ARCH__ >= 750
    asm("tanh.approx.f16x2 %0, %0;" : "+r"(z));
    return z;
#else
    const float2 pair = toFloats(z);
    return likeTuring(pair.x) | likeTuring(pair.y) << 16;
#endif
  }

  /// tanh.approx.f16, which Volta lacks: z under 1/256, ±1 from 8, and between them tanh rounded toward zero.
  static __device__ __forceinline__ unsigned likeTuring(float z) {
    unsigned short bits;
    asm("{.reg .pred p; .reg .f32 size, y; abs.f32 size, %1; setp.lt.f32 p, size, 0f3b800000; "
        "selp.f32 y, %1, %2, p; setp.ge.f32 p, size, 0f41000000; @p cvt.rni.f32.f32 y, y; cvt.rz.f16.f32 %0, "
        "y;}"
        : "=h"(bits)
        : "f"(z), "f"(precise(z)));
    return bits;
  }

  /// 1 - 2 / (exp(2z) + 1): tanh.approx.f32 is too coarse for split precision.
  static __device__ __forceinline__ float precise(float z) {
    constexpr float kTwoOverLn2 = 2.88539008f;
    float reciprocal;
    asm("ex2.approx.ftz.f32 %0, %1; add.f32 %0, %0, 0f3f800000; rcp.approx.ftz.f32 %0, %0;"
        : "=f"(reciprocal)
        : "f"(z * kTwoOverLn2));
    return __fmaf_rn(reciprocal, -2.0f, 1.0f);
  }

  static __device__ __forceinline__ unsigned mixed(float2 z) {
#if __CUDA_ARCH__ >= 750
    asm("tanh.approx.f32 %0, %0; tanh.approx.f32 %1, %1;" : "+f"(z.x), "+f"(z.y));
#else
    z = {precise(z.x), precise(z.y)};
#endif
    return toHalves(z);
  }
};

template <> struct Activate<Activation::Cubic> {
  /// Twice the activation, which saves an instruction. The next layer's weights are halved for it.
  static __device__ __forceinline__ unsigned halves(unsigned z) {
    constexpr unsigned kThrees = 0x42004200;
#if __CUDA_ARCH__ >= 860
    asm("min.xorsign.abs.f16x2 %0, %0, %1;" : "+r"(z) : "r"(kHalfOnes));
#else
    unsigned magnitude;
    asm("abs.f16x2 %0, %1; mul.sat.f16x2 %0, %0, %2;" : "=r"(magnitude) : "r"(z), "r"(kHalfOnes));
    z = magnitude | (z & kHalfSigns);
#endif
    asm("{.reg .b32 p; neg.f16x2 p, %0; fma.rn.f16x2 p, p, %0, %1; mul.rn.f16x2 %0, %0, p;}"
        : "+r"(z)
        : "r"(kThrees));
    return z;
  }

  static __device__ __forceinline__ float precise(float z) {
#if __CUDA_ARCH__ >= 860
    asm("min.xorsign.abs.f32 %0, %0, 0f3f800000;" : "+f"(z));
#else
    asm("min.f32 %0, %0, 0f3f800000; max.f32 %0, %0, 0fbf800000;" : "+f"(z));
#endif
    return __fmul_rn(z, __fmaf_rn(z * z, -0.5f, 1.5f));
  }

  static __device__ __forceinline__ unsigned mixed(float2 z) {
    return toHalves(float2{precise(z.x), precise(z.y)});
  }
};

/// Two features or activations, as the tensor cores take them. Only split precision uses `low`.
struct Operands {
  unsigned high, low;
};

__device__ __forceinline__ Operands toOperands(float2 pair) {
  const unsigned high = toHalves(pair);
  return {high, lowHalves(pair, high)};
}

template <Activation A, Precision> __device__ __forceinline__ Operands activate(unsigned sums) {
  return {Activate<A>::halves(sums), 0};
}

template <Activation A, Precision P> __device__ __forceinline__ Operands activate(float2 sums) {
  return P == Precision::Split
             ? toOperands(float2{Activate<A>::precise(sums.x), Activate<A>::precise(sums.y)})
             : Operands{Activate<A>::mixed(sums), 0};
}

} // namespace device
} // namespace approxcc

#endif
