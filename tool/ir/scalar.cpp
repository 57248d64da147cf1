#include "ir/scalar.h"

namespace approxcc {
namespace {

double roundToBFloat16(double x) {
  constexpr double kOverflow = 0x1.ffp127;
  return std::abs(x) < kOverflow ? roundToBits(x, 7, 0x1p-126) : x * std::numeric_limits<double>::infinity();
}

} // namespace

double roundToType(double x, ScalarType type) {
  switch (type) {
  case ScalarType::Bool: return std::isnan(x) ? x : static_cast<double>(x > 0.5);
  case ScalarType::Integer: return std::nearbyint(x) + 0.0;
  case ScalarType::Half: return roundToHalf(x);
  case ScalarType::BFloat16: return roundToBFloat16(x);
  case ScalarType::Float: return roundToFloat(x);
  case ScalarType::Double: break;
  }
  return x;
}

double boundFor(double bound, ScalarType type) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  return isWide(type) ? bound : roundToFloat(std::clamp(bound, -kLargest, kLargest));
}

} // namespace approxcc
