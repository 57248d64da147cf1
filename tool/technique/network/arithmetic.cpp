#include "technique/network/arithmetic.h"

namespace approxcc {
namespace {

double cubic(double sum, Precision precision) {
  const double c = std::clamp(sum, -1.0, 1.0);
  if (precision == Precision::Half) return roundToHalf(c * roundToHalf(1.5 - (0.5 * c * c)));
  return roundToFloat(c * roundToFloat(1.5 - (0.5 * roundToFloat(c * c))));
}

double square(double sum, Precision precision) {
  if (sum < 0) return 0;
  return precision == Precision::Half ? roundToHalf(sum * sum) : roundToFloat(sum * sum);
}

/// tanh.approx.f16 rounds toward zero.
double halfTanh(double x) {
  if (std::abs(x) < 0x1p-8) return x;
  if (std::abs(x) >= 8) return std::copysign(1.0, x);
  constexpr std::uint32_t kBitsOfHalf = 0xffffe000;
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(std::tanh(static_cast<float>(x))) & kBitsOfHalf);
}

} // namespace

std::uint16_t halfBits(double half) {
  // Scaled so that fp16's exponents, the subnormal one too, are float's lowest.
  const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(half * 0x1p-112));
  return static_cast<std::uint16_t>((bits >> 16 & 0x8000) | (bits >> 13 & 0x7fff));
}

double truncateToFloat(double x) {
  constexpr std::uint64_t kExtraBits = (std::uint64_t{1} << 29) - 1;
  return roundToFloat(std::bit_cast<double>(std::bit_cast<std::uint64_t>(x) & ~kExtraBits));
}

double activate(Activation activation, Precision precision, double sum) {
  switch (activation) {
  case Activation::Relu: return sum < 0 ? 0 : sum;
  case Activation::Cubic: return cubic(sum, precision);
  case Activation::Square: return square(sum, precision);
  case Activation::Tanh: break;
  }
  return precision == Precision::Half ? halfTanh(sum) : std::tanh(static_cast<float>(sum));
}

} // namespace approxcc
