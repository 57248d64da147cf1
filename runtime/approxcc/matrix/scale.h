// Keeps an operand within fp16's range. Each block multiplies it by a power of two that suits the largest value so
// far, so nothing finite overflows. Values far below that one lose digits or vanish, and are noted.
#ifndef APPROXCC_MATRIX_SCALE_H
#define APPROXCC_MATRIX_SCALE_H

namespace approxcc {
namespace matrix {

/// Scaled, the largest value starts between 2^12 and 2^13. The scale is lowered again when the squares that a thread holds
/// in one step, of which there are at most 32, add up to that of the end of fp16's range.
constexpr int kScaledExponent = 12;
constexpr float kLargestHalf = 65504;
constexpr float kSmallestNormalHalf = 1.0f / (1 << 14);
/// Low enough that the smallest float still vanishes, since it stands for doubles that are smaller.
constexpr int kFirstScaleExponent = 100;
/// What one vanishing value can cost a scaled sum: half a subnormal step, 2^-25, times a value of 2^15.
constexpr float kLossPerTerm = 1.0f / (1 << 10);
/// Half of bfloat16's subnormal step.
constexpr int kSubnormalLossExponent = -134;
/// Below this, the squares that underflow may be much of an operand's norm.
constexpr int kSmallestNormExponent = -56;

__device__ __forceinline__ float powerOfTwo(int exponent) { return __int_as_float((exponent + 127) << 23); }
__device__ __forceinline__ int exponentOf(float positive) { return (__float_as_int(positive) >> 23) - 127; }

/// Within a rounding or two, and with no slow path.
__device__ __forceinline__ float rootOf(float square) {
  float root;
  asm("sqrt.approx.f32 %0, %1;" : "=f"(root) : "f"(square));
  return root;
}

template <class Number> __device__ __forceinline__ float narrowed(Number number) {
  return static_cast<float>(number);
}

/// Only zero becomes zero, so that a double below a float's range is noted too.
__device__ __forceinline__ float narrowed(double number) {
  const float rounded = static_cast<float>(number), smallest = powerOfTwo(-126);
  return number != 0 && fabsf(rounded) < smallest ? smallest : rounded;
}

/// One thread's view. `factor` is the same in the whole block.
class Scale {
public:
  template <int Count> __device__ __forceinline__ void watch(const float (&values)[Count]) {
    static_assert(Count <= 32, "values that were just scaled must not seem to overflow");
#pragma unroll
    for (int i = 0; i < Count; ++i) smallestKey = ::umin(smallestKey, keyOf(values[i]));
  }

  /// These take the sum of one step's scaled squares. One with a NaN counts for nothing: what it hides is redone, if it overflows.
  static __device__ __forceinline__ bool mayOverflow(float ofStep) {
    return ofStep > kLargestHalf * kLargestHalf;
  }
  __device__ __forceinline__ void addSquares(float ofStep) { squares += fmaxf(ofStep, 0); }

  /// Takes the block's largest magnitude. Returns what the sums so far must be multiplied by.
  __device__ __forceinline__ float lower(float largest) {
    if (largest * factor < powerOfTwo(kScaledExponent + 1)) return 1;
    const int exponent = kScaledExponent - exponentOf(largest), change = exponent - exponentOf(factor);
    const float shrinkage = change < -126 ? 0 : powerOfTwo(change);
    factor = powerOfTwo(exponent);
    squares = squares * shrinkage * shrinkage;
    return shrinkage;
  }

  __device__ __forceinline__ bool hasLostDigits() const {
    return smallestKey < __float_as_uint(kSmallestNormalHalf * powerOfTwo(-exponentOf(factor)));
  }

  __device__ __forceinline__ bool hasSubnormal() const {
    return smallestKey < __float_as_uint(powerOfTwo(-126));
  }

  __device__ __forceinline__ bool hasOnlyZeros() const { return static_cast<int>(smallestKey) < 0; }

  float factor = powerOfTwo(kFirstScaleExponent);
  /// Of the scaled values so far.
  float squares = 0;

private:
  /// The magnitude, less the smallest float. Only zero gives a negative key, which as an unsigned number is above all others.
  static __device__ __forceinline__ int keyOf(float value) {
    float key;
    asm("{.reg .f32 size; abs.f32 size, %1; sub.rn.f32 %0, size, 0f00000001;}" : "=f"(key) : "f"(value));
    return __float_as_int(key);
  }

  unsigned smallestKey = ~0u;
};

/// Turns a block's sums into the kernel's.
struct Unscale {
  static __device__ __forceinline__ Unscale by(int exponent, float smallestTrusted) {
    return {powerOfTwo(exponent / 2), powerOfTwo(exponent - exponent / 2), smallestTrusted};
  }
  __device__ __forceinline__ int exponent() const { return exponentOf(first) + exponentOf(second); }

  /// A sum that is not finite, or so small that vanished values or cancellation may matter to it, is computed again exactly.
  __device__ __forceinline__ bool trusts(float sum) const {
    return (fabsf(sum) >= smallestTrusted) & (fabsf(sum) < powerOfTwo(128));
  }
  template <int Count> __device__ __forceinline__ bool trustsAll(const float (&sums)[Count]) const {
    float smallest = fabsf(sums[0]), total = smallest;
#pragma unroll
    for (int i = 1; i < Count; ++i) smallest = fminf(smallest, fabsf(sums[i])), total += fabsf(sums[i]);
    return (smallest >= smallestTrusted) & (total < powerOfTwo(128));
  }
  template <class Sum> __device__ __forceinline__ Sum apply(float sum) const {
    return static_cast<Sum>(sum) * static_cast<Sum>(first) * static_cast<Sum>(second);
  }

  /// Their product may lie outside a float's range.
  float first = 1, second = 1;
  float smallestTrusted = 0;
};

} // namespace matrix
} // namespace approxcc

#endif
