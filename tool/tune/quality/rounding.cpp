#include "tune/quality/rounding.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace approxcc {
namespace {

/// An image with so many levels shows a quantity, however few of them it uses.
constexpr double kLeastWhite = 255;

/// Two neighbouring decimals, read as doubles, may lie a little more than a step apart.
constexpr double kReadingSlack = 1 + 1e-6;

/// The finest of the field's numbers in both runs.
Digits finestDigits(const ProgramOutput& exact, const ProgramOutput& other, const Field& field) {
  Digits finest{.lastPlace = std::numeric_limits<std::int16_t>::max()};
  for (const ProgramOutput* run : {&exact, &other})
    for (const std::size_t index : field.indices) {
      if (!std::isfinite(run->values[index])) continue;
      const Digits& own = run->digits[index];
      finest = {std::min(finest.lastPlace, own.lastPlace), std::max(finest.significant, own.significant),
                finest.isReal || own.isReal};
    }
  return finest;
}

} // namespace

Rounding::Rounding(const ProgramOutput& exact, const ProgramOutput& other, const Field& field,
                   std::span<const double> wanted) {
  if (exact.peak >= kLeastWhite) {
    step.absolute = 1;
  } else if (!exact.types.empty()) {
    step = stepOf(exact.types[field.indices.front() % exact.types.size()], wanted);
  } else if (const Digits finest =
                 exact.digits.empty() || other.digits.empty() ? Digits() : finestDigits(exact, other, field);
             finest.isReal) {
    step.absolute = kReadingSlack * std::pow(10.0, finest.lastPlace);
    digits = finest.significant;
  } else {
    step = stepOf(ScalarType::Integer, wanted);
  }
}

double Rounding::forgive(double wanted, double given) const {
  if (wanted == given || !std::isfinite(wanted) || !std::isfinite(given)) return given;
  const double size = std::abs(wanted);
  double own = std::max(step.absolute, step.relative * size);
  if (digits > 0 && size > 0)
    own = std::max(own, kReadingSlack * std::pow(10.0, std::floor(std::log10(size)) + 1 - digits));
  return std::abs(given - wanted) <= own ? wanted : given - std::copysign(own, given - wanted);
}

} // namespace approxcc
