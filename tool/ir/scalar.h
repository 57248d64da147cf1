#pragma once

#include "ir/region.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string_view>

namespace approxcc {

// The types of a region's values, and their rounding.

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

struct ScalarTraits {
  std::string_view name;
  unsigned bytes;
  /// The type in which generated code passes a value.
  std::string_view carrier;
  /// An output of larger magnitude takes the exact path.
  double largest;
};

/// In the order of ScalarType.
inline constexpr auto kScalarTypes = std::to_array<ScalarTraits>({
    {"bool", 1, "bool", std::numeric_limits<float>::max()},
    {"integer", 4, "long long", 0x1.fffffffffffffp62},
    {"half", 2, "float", kLargestHalf},
    {"bfloat16", 2, "float", 0x1.fep127},
    {"float", 4, "float", std::numeric_limits<float>::max()},
    {"double", 8, "double", std::numeric_limits<double>::max()},
});

constexpr const ScalarTraits& traitsOf(ScalarType type) {
  return kScalarTypes[static_cast<std::size_t>(type)];
}

inline double roundToFloat(double x) { return static_cast<float>(x); }

/// The nearest value of the type, ties to even. Infinite where a floating-point type overflows.
double roundToType(double x, ScalarType type);

/// Whether the guard, the features and the outputs of this type are computed in double, rather than float.
constexpr bool isWide(ScalarType type) { return type == ScalarType::Double || type == ScalarType::Integer; }

/// The type in which values of this type are computed.
constexpr ScalarType workingType(ScalarType type) {
  return isWide(type) ? ScalarType::Double : ScalarType::Float;
}

/// An end of a domain or a clamp, as the type's arithmetic holds it. Never infinite.
double boundFor(double bound, ScalarType type);

} // namespace approxcc
