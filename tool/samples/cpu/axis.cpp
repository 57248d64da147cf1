#include "samples/cpu/axis.h"

#include "support/error.h"

#include <llvm/ADT/APFloat.h>

#include <algorithm>
#include <cmath>

namespace approxcc {
namespace {

bool isWhole(ScalarType type) { return type == ScalarType::Bool || type == ScalarType::Integer; }

double rounded(double value, ScalarType type, llvm::RoundingMode mode) {
  if (type == ScalarType::Double) return value;
  llvm::APFloat number(value);
  bool losesInformation = false;
  if (isWhole(type))
    number.roundToIntegral(mode);
  else if (type == ScalarType::Half)
    number.convert(llvm::APFloat::IEEEhalf(), mode, &losesInformation);
  else if (type == ScalarType::BFloat16)
    number.convert(llvm::APFloat::BFloat(), mode, &losesInformation);
  else
    number.convert(llvm::APFloat::IEEEsingle(), mode, &losesInformation);
  return number.convertToDouble();
}

/// The guard rounds the ends to float for an input that is no wider.
double guardedEnd(double end, ScalarType type) {
  if (isWhole(type) || type == ScalarType::Double) return end;
  const double nearest = rounded(end, ScalarType::Float, llvm::RoundingMode::NearestTiesToEven);
  return std::isfinite(nearest) ? nearest : end;
}

} // namespace

Axis::Axis(const Input& input) : type(input.type) {
  if (!input.range) fail("input '{0}' has no range clause", input.name);
  range = *input.range;
  range.low = rounded(guardedEnd(range.low, type), type, llvm::RoundingMode::TowardPositive);
  range.high = rounded(guardedEnd(range.high, type), type, llvm::RoundingMode::TowardNegative);
  if (!std::isfinite(range.low) || !std::isfinite(range.high) || range.low > range.high)
    fail("the range of '{0}' holds no value of its type", input.name);
  if (range.logarithmic && range.low <= 0)
    fail("the log range of '{0}' must start above zero in its type", input.name);
}

double Axis::at(double position) const {
  if (position <= 0) return range.low;
  if (position >= 1) return range.high;
  // Each whole number owns the stretch up to the next one, the last included.
  const double end = isWhole(type) ? range.high + 1 : range.high;
  const double value = range.logarithmic
                           ? std::exp2(std::lerp(std::log2(range.low), std::log2(end), position))
                           : std::lerp(range.low, end, position);
  const auto mode =
      isWhole(type) ? llvm::RoundingMode::TowardNegative : llvm::RoundingMode::NearestTiesToEven;
  return std::clamp(rounded(value, type, mode), range.low, range.high);
}

} // namespace approxcc
