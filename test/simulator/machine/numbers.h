// The bits of PTX's number formats.
#pragma once

#include "ptx/syntax.h"

#include <bit>

namespace simulator {

enum class Rounding : std::uint8_t { Nearest, Zero, Down, Up, NearestAway };

constexpr Type kSingle{Type::Kind::Float, 32};

constexpr Word lowBits(Word count) { return count >= 64 ? ~Word{0} : (Word{1} << count) - 1; }
constexpr Word roundUp(Word value, Word multiple) { return (value + multiple - 1) / multiple * multiple; }

/// The bits of a register above an instruction's type are arbitrary, so instructions read integers through this.
struct Width {
  explicit Width(Type type)
      : bits(type.bits), mask(lowBits(bits)),
        sign(type.kind == Type::Kind::Signed ? Word{1} << (bits - 1) : 0) {}

  /// Orders as the number does.
  Word key(Word value) const { return (value & mask) ^ sign; }
  Word extend(Word value) const { return key(value) - sign; }
  __int128 exact(Word value) const { return static_cast<__int128>(key(value)) - sign; }
  Word clamp(__int128 value) const {
    const __int128 least = exact(sign), most = least + mask;
    return static_cast<Word>(value < least ? least : value > most ? most : value);
  }

  Word bits, mask, sign;
};

inline float asFloat(Word bits) { return std::bit_cast<float>(static_cast<std::uint32_t>(bits)); }
/// A GPU makes one NaN only.
inline Word bitsOf(float value) { return value != value ? 0x7fffffff : std::bit_cast<std::uint32_t>(value); }

/// The value of the lowest element.
inline double toReal(Word bits, Type type) {
  if (type.bits == 64) return std::bit_cast<double>(bits);
  if (type.kind == Type::Kind::TensorFloat) return asFloat(bits & ~lowBits(13));
  if (type.bits == 32) return asFloat(bits);
  if (type.kind == Type::Kind::BFloat) return asFloat(bits << 16);
  return static_cast<float>(std::bit_cast<_Float16>(static_cast<std::uint16_t>(bits)));
}

/// The bits of one element.
Word fromReal(double value, Type type, Rounding rounding = Rounding::Nearest);

/// A subnormal lowest element becomes zero.
Word flushed(Word bits, Type type);

} // namespace simulator
