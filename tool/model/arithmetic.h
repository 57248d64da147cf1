#pragma once

#include "model/candidate.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

// The GPU's number formats and activation functions. docs/runtime.md says how closely they follow it.
namespace approxcc {

inline constexpr double kLargestHalf = 65504;

/// The nearest number with so many bits after the leading one, ties to even. Subnormal under `leastNormal`.
inline double roundToBits(double x, int fractionBits, double leastNormal) {
  constexpr std::uint64_t kExponentBits = 0x7ff0000000000000;
  const double power =
      std::max(std::bit_cast<double>(std::bit_cast<std::uint64_t>(x) & kExponentBits), leastNormal);
  const double shifter = power * static_cast<double>(std::uint64_t{3} << (51 - fractionBits));
  return (x + shifter) - shifter;
}

inline double roundToHalf(double x) {
  constexpr double kOverflow = 65520;
  return std::abs(x) < kOverflow ? roundToBits(x, 10, 0x1p-14) : x * std::numeric_limits<double>::infinity();
}

/// The high and the low part of a number in split precision.
struct SplitHalf {
  double high = 0;
  double low = 0;
};

inline SplitHalf splitHalf(double x) {
  const double high = roundToHalf(x);
  return {high, roundToHalf(x - high)};
}

/// The encoding of a finite fp16 number.
std::uint16_t halfBits(double half);

/// Tensor cores round a float sum toward zero.
double truncateToFloat(double x);

/// The nearest value of the type, ties to even. Infinite where a floating-point type overflows.
double roundToType(double x, ScalarType type);

/// An output of larger magnitude takes the exact path.
double largestValue(ScalarType type);

/// Whether the guard, the features and the outputs of this type are computed in double, rather than float.
constexpr bool isWide(ScalarType type) { return type == ScalarType::Double || type == ScalarType::Integer; }

/// The type in which values of this type are computed.
constexpr ScalarType workingType(ScalarType type) {
  return isWide(type) ? ScalarType::Double : ScalarType::Float;
}

/// An end of a domain or a clamp, as the type's arithmetic holds it. Never infinite.
double boundFor(double bound, ScalarType type);

/// A hidden unit's activation, before it is rounded to fp16 or split.
double activate(Activation activation, Precision precision, double sum);

} // namespace approxcc
