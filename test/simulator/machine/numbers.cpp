#include "machine/numbers.h"

#include <algorithm>
#include <cmath>

namespace simulator {
namespace {

struct Format {
  int exponentBits, fractionBits;
};

Format formatOf(Type type) {
  if (type.kind == Type::Kind::BFloat) return {8, 7};
  if (type.kind == Type::Kind::TensorFloat) return {8, 10};
  return type.bits == 16 ? Format{5, 10} : type.bits == 32 ? Format{8, 23} : Format{11, 52};
}

Word roundMagnitude(double value, Format format, Rounding rounding) {
  const Word infinity = lowBits(format.exponentBits) << format.fractionBits;
  if (value == 0) return 0;
  if (std::isinf(value)) return infinity;
  const Word bits = std::bit_cast<Word>(value);
  const int exponent = static_cast<int>((bits >> 52 & 0x7ff) + lowBits(format.exponentBits - 1)) - 1023;
  const Word significand = (bits & lowBits(52)) | Word{1} << 52;
  const int shift = std::min(62, 52 - format.fractionBits + std::max(0, 1 - exponent));
  const Word kept = significand >> shift, rest = significand & lowBits(shift), half = Word{1} << (shift - 1);
  const bool isOutward = rounding == (value < 0 ? Rounding::Down : Rounding::Up);
  const bool isNearest = rounding == Rounding::Nearest || rounding == Rounding::NearestAway;
  const Word breaksTieUp = rounding == Rounding::NearestAway ? 1 : kept & 1;
  const bool grows = isNearest ? rest + breaksTieUp > half : isOutward && rest != 0;
  const Word magnitude = (static_cast<Word>(std::max(exponent - 1, 0)) << format.fractionBits) + kept + grows;
  return std::min(magnitude, isNearest || isOutward ? infinity : infinity - 1);
}

} // namespace

Word fromReal(double value, Type type, Rounding rounding) {
  if (type.bits == 64) return std::bit_cast<Word>(value);
  if (std::isnan(value)) return lowBits(type.bits - 1);
  const Format format = formatOf(type);
  const int padding = type.bits - 1 - format.exponentBits - format.fractionBits;
  return Word{std::signbit(value)} << (type.bits - 1) | roundMagnitude(value, format, rounding) << padding;
}

Word flushed(Word bits, Type type) {
  const Format format = formatOf(type);
  const bool isSubnormal = (bits >> format.fractionBits & lowBits(format.exponentBits)) == 0;
  return isSubnormal ? bits & ~lowBits(format.fractionBits) : bits;
}

} // namespace simulator
