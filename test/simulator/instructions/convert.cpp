// Moves, and conversions of numbers and addresses.
#include "instructions/table.h"
#include "machine/access.h"

#include <algorithm>
#include <cmath>

namespace simulator {
namespace {

void move(Warp& warp, const Instruction& instruction) {
  const int results = instruction.argumentSizes[0], parts = instruction.argumentSizes[1];
  const Row& source = warp.read(instruction.operands[results]);
  if (results == 1 && parts == 1)
    return setLanes(warp, instruction,
                    [&, offset = instruction.operands[1].offset](int lane) { return source[lane] + offset; });
  const int bits = instruction.modes.type().bits * instruction.modes.vector / std::max(results, parts);
  forLanes(warp.active, [&](int lane) {
    Word whole = 0;
    for (int i = 0; i < parts; ++i)
      whole |= (warp.read(instruction.operands[results + i])[lane] & lowBits(bits * results)) << i * bits;
    for (int i = 0; i < results; ++i) warp.write(instruction.operands[i])[lane] = whole >> i * bits;
  });
}

double roundToWhole(double value, Rounding rounding) {
  switch (rounding) {
  case Rounding::Zero: return std::trunc(value);
  case Rounding::Down: return std::floor(value);
  case Rounding::Up: return std::ceil(value);
  default: return std::nearbyint(value);
  }
}

/// Rounds as asked for a double result. For a narrower one it rounds to odd, which a second rounding cannot spoil.
double realOf(__int128 whole, const Modes& modes) {
  if (whole == static_cast<std::int32_t>(whole)) return static_cast<std::int32_t>(whole);
  const auto nearest = static_cast<double>(whole);
  const auto back = static_cast<__int128>(nearest);
  if (back == whole) return nearest;
  const double other = std::nextafter(nearest, back < whole ? HUGE_VAL : -HUGE_VAL);
  if (modes.type().bits != 64) return (std::bit_cast<Word>(nearest) & 1) != 0 ? nearest : other;
  if (modes.rounding == Rounding::Nearest) return nearest;
  const bool isDown = modes.rounding == Rounding::Down || (modes.rounding == Rounding::Zero && whole > 0);
  return isDown ? std::min(nearest, other) : std::max(nearest, other);
}

Word wholeOf(double value, const Modes& modes) {
  const Type type = modes.type();
  if (!std::isnan(value)) return Width(type).clamp(static_cast<__int128>(std::clamp(value, -0x1p70, 0x1p70)));
  return type.bits == 64 || modes.source().bits == 64 ? Width(type).extend(Word{1} << (type.bits - 1)) : 0;
}

Word convertElement(Word bits, Modes modes) {
  const Type from = modes.source(), to = modes.type();
  if (!from.isFloat()) {
    const __int128 whole = Width(from).exact(bits);
    return to.isFloat() ? finishElement(realOf(whole, modes), modes) : Width(to).clamp(whole);
  }
  // Here .ftz is about floats only.
  double value = toReal(modes.flushes && from.bits == 32 ? flushed(bits, from) : bits, from);
  modes.flushes &= to.bits == 32;
  if (modes.toWhole) value = roundToWhole(value, modes.rounding);
  return to.isFloat() ? finishElement(value, modes) : wholeOf(value, modes);
}

void convert(Warp& warp, const Instruction& instruction) {
  const Modes& modes = instruction.modes;
  const Sources from(warp, instruction);
  if (!modes.type().isFloat() && !modes.source().isFloat() && !modes.saturates)
    return setLanes(warp, instruction, [&, in = Width(modes.source()), out = Width(modes.type())](int lane) {
      return out.extend(in.extend(from.a[lane]));
    });
  Row& result = warp.write(instruction.operands[0]);
  forLanes(warp.active, [&](int lane) {
    const Word first = convertElement(from.a[lane], modes);
    result[lane] = modes.type().count == 2 ? first << 16 | convertElement(from.b[lane], modes) : first;
  });
}

template <auto kCompute> void onAddress(Warp& warp, const Instruction& instruction) {
  const Row& source = warp.read(instruction.operands[1]);
  const Word offset = instruction.operands[1].offset;
  const Space space = instruction.modes.space;
  setLanes(warp, instruction, [&](int lane) -> Word { return kCompute(source[lane] + offset, space); });
}

constexpr Operation kOperations[] = {
    {"mov", move, 0},
    {"cvt", convert, 2},
    {"cvta.to", onAddress<[](Word address, Space space) { return address - toGeneric(0, space); }>, 0},
    {"cvta", onAddress<toGeneric>, 0},
    {"isspacep", onAddress<[](Word address, Space space) {
       return (address >> kSpaceShift) == static_cast<Word>(space);
     }>},
};

} // namespace

Operations conversions() { return kOperations; }

} // namespace simulator
