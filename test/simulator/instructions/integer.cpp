// Integer and bit instructions.
#include "instructions/table.h"

#include <algorithm>

namespace simulator {
namespace {

using Wide = unsigned __int128;

/// One lane's operands.
struct In : Width {
  Word a, b, c, d;
};

template <auto kCompute> void each(Warp& warp, const Instruction& instruction) {
  const Sources from(warp, instruction);
  const Width width(instruction.modes.type());
  setLanes(warp, instruction, [&](int lane) -> Word {
    return kCompute(In{width, from.a[lane], from.b[lane], from.c[lane], from.d[lane]});
  });
}

/// For rare instructions, which are not worth a loop of their own.
void eachThrough(Word (*compute)(In), Warp& warp, const Instruction& instruction) {
  const Sources from(warp, instruction);
  const Width width(instruction.modes.type());
  Row& result = warp.write(instruction.operands[0]);
  forLanes(warp.active, [&](int lane) {
    result[lane] = compute({width, from.a[lane], from.b[lane], from.c[lane], from.d[lane]});
  });
}

template <Word (*kCompute)(In)> void rare(Warp& warp, const Instruction& instruction) {
  eachThrough(kCompute, warp, instruction);
}

constexpr Word low32(Word value) { return static_cast<std::uint32_t>(value); }

Word highProduct(In x) { return static_cast<Word>(static_cast<Wide>(x.exact(x.a)) * x.exact(x.b) >> x.bits); }
Word product24(In x) {
  const Width narrow({x.sign != 0 ? Type::Kind::Signed : Type::Kind::Unsigned, 24});
  return narrow.extend(x.a) * narrow.extend(x.b);
}
Word quotient(In x) {
  return (x.b & x.mask) == 0 ? ~Word{0} : static_cast<Word>(x.exact(x.a) / x.exact(x.b));
}
Word remainder(In x) {
  return (x.b & x.mask) == 0 ? ~Word{0} : static_cast<Word>(x.exact(x.a) % x.exact(x.b));
}
Word distance(In x) { return x.c + (x.key(x.a) < x.key(x.b) ? x.b - x.a : x.a - x.b); }

Word shiftRight(In x) {
  const Word fill = (x.a & x.sign) != 0 ? ~Word{0} : 0;
  return (low32(x.b) < 64 ? (x.extend(x.a) ^ fill) >> low32(x.b) : 0) ^ fill;
}

Word funnel(In x) { return x.b << 32 | low32(x.a); }

Word reverseBits(In x) {
  Word result = 0;
  for (Word bit = 0; bit < x.bits; ++bit) result = result << 1 | (x.a >> bit & 1);
  return result;
}

Word highestBit(In x) { return Word{0} + std::bit_width(((x.a & x.sign) != 0 ? ~x.a : x.a) & x.mask) - 1; }
Word shiftToHighestBit(In x) { return highestBit(x) == ~Word{0} ? ~Word{0} : x.bits - 1 - highestBit(x); }

Word extractField(In x) {
  const Word length = x.c & 0xff;
  x.b &= 0xff;
  const Word field = shiftRight(x) & lowBits(length);
  const bool isNegative = x.sign != 0 && length != 0 && (field >> (std::min<Word>(length, 64) - 1) & 1) != 0;
  return isNegative ? field | ~lowBits(length) : field;
}

Word insertField(In x) {
  const Word place = x.c & 0xff;
  if (place >= x.bits) return x.b;
  const Word field = lowBits(x.d & 0xff) << place;
  return (x.b & ~field) | (x.a << place & field);
}

Word permuteBytes(In x) {
  Word result = 0;
  for (int byte = 0; byte < 4; ++byte) {
    const Word selector = x.c >> 4 * byte, value = funnel(x) >> 8 * (selector & 7) & 0xff;
    result |= ((selector & 8) != 0 ? (value >> 7) * 0xff : value) << 8 * byte;
  }
  return result;
}

Word lookUpBits(In x) {
  Word result = 0;
  for (int row = 0; row < 8; ++row)
    if ((x.d >> row & 1) != 0)
      result |= (row & 4 ? x.a : ~x.a) & (row & 2 ? x.b : ~x.b) & (row & 1 ? x.c : ~x.c);
  return result;
}

Word findNthSet(In x) {
  auto count = static_cast<std::int32_t>(x.c);
  if (count == 0) return (x.a >> (x.b & 31) & 1) != 0 ? x.b : ~Word{0};
  const int step = count > 0 ? 1 : -1;
  for (Word bit = low32(x.b); bit < 32; bit += step) {
    if ((x.a >> bit & 1) != 0) count -= step;
    if (count == 0) return bit;
  }
  return ~Word{0};
}

/// Each takes the carry as `d`, and gives the new one just above its result.
Wide addWithCarry(In x) { return Wide{x.a & x.mask} + (x.b & x.mask) + x.d; }
Wide subtractWithCarry(In x) { return Wide{x.a & x.mask} - (x.b & x.mask) - x.d; }
Wide lowProductWithCarry(In x) { return Wide{x.a * x.b & x.mask} + (x.c & x.mask) + x.d; }
Wide highProductWithCarry(In x) { return Wide{highProduct(x) & x.mask} + (x.c & x.mask) + x.d; }

template <Wide (*kCompute)(In)> void carrying(Warp& warp, const Instruction& instruction) {
  const Sources from(warp, instruction);
  const Width width(instruction.modes.type());
  const bool readsCarry = instruction.opcode[3] == 'c';
  Row &result = warp.write(instruction.operands[0]), &carry = warp.write({kCarryRow});
  forLanes(warp.active, [&](int lane) {
    const Wide sum =
        kCompute({width, from.a[lane], from.b[lane], from.c[lane], readsCarry ? carry[lane] : 0});
    result[lane] = static_cast<Word>(sum);
    if (!readsCarry || instruction.modes.setsCarry) carry[lane] = sum >> width.bits & 1;
  });
}

/// The parts of `a` times bytes of `b`.
template <std::uint8_t kPartBits, int kFirstByte>
void dotProduct(Warp& warp, const Instruction& instruction) {
  const Sources from(warp, instruction);
  const Width part({instruction.modes.type().kind, kPartBits}), byte({instruction.modes.source().kind, 8});
  Row& result = warp.write(instruction.operands[0]);
  forLanes(warp.active, [&](int lane) {
    Word sum = from.c[lane];
    for (int i = 0; i < 32 / kPartBits; ++i)
      sum += part.extend(from.a[lane] >> i * kPartBits) * byte.extend(from.b[lane] >> 8 * (kFirstByte + i));
    result[lane] = sum;
  });
}

constexpr Operation kOperations[] = {
    {"add.cc", carrying<addWithCarry>},
    {"addc", carrying<addWithCarry>},
    {"sub.cc", carrying<subtractWithCarry>},
    {"subc", carrying<subtractWithCarry>},
    {"mad.lo.cc", carrying<lowProductWithCarry>},
    {"madc.lo", carrying<lowProductWithCarry>},
    {"mad.hi.cc", carrying<highProductWithCarry>},
    {"madc.hi", carrying<highProductWithCarry>},
    {"add.sat", rare<[](In x) { return x.clamp(x.exact(x.a) + x.exact(x.b)); }>},
    {"sub.sat", rare<[](In x) { return x.clamp(x.exact(x.a) - x.exact(x.b)); }>},
    {"add", each<[](In x) { return x.a + x.b; }>},
    {"sub", each<[](In x) { return x.a - x.b; }>},
    {"mul.lo", each<[](In x) { return x.a * x.b; }>},
    {"mad.lo", each<[](In x) { return (x.a * x.b) + x.c; }>},
    {"mul.wide", each<[](In x) { return x.extend(x.a) * x.extend(x.b); }>},
    {"mad.wide", each<[](In x) { return (x.extend(x.a) * x.extend(x.b)) + x.c; }>},
    {"mul.hi", rare<highProduct>, 2},
    {"mad.hi", rare<[](In x) { return highProduct(x) + x.c; }>, 2},
    {"mul24.lo", rare<product24>},
    {"mad24.lo", rare<[](In x) { return product24(x) + x.c; }>},
    {"div", rare<quotient>, 20},
    {"rem", rare<remainder>, 20},
    {"sad", rare<distance>},
    {"dp4a", dotProduct<8, 0>},
    {"dp2a.lo", dotProduct<16, 0>},
    {"dp2a.hi", dotProduct<16, 2>},
    {"neg", rare<[](In x) { return -x.a; }>},
    {"abs", rare<[](In x) { return (x.a & x.sign) != 0 ? -x.a : x.a; }>},
    {"min.relu", rare<[](In x) { return std::max(std::min(x.key(x.a), x.key(x.b)), x.sign) - x.sign; }>},
    {"max.relu", rare<[](In x) { return std::max({x.key(x.a), x.key(x.b), x.sign}) - x.sign; }>},
    {"min", each<[](In x) { return x.key(x.a) < x.key(x.b) ? x.a : x.b; }>},
    {"max", each<[](In x) { return x.key(x.b) < x.key(x.a) ? x.a : x.b; }>},
    {"and", each<[](In x) { return x.a & x.b; }>},
    {"or", each<[](In x) { return x.a | x.b; }>},
    {"xor", each<[](In x) { return x.a ^ x.b; }>},
    {"not", each<[](In x) { return ~x.a; }>},
    {"cnot", rare<[](In x) -> Word { return (x.a & x.mask) == 0; }>},
    {"lop3", rare<lookUpBits>},
    {"selp", each<[](In x) { return (x.c & 1) != 0 ? x.a : x.b; }>},
    {"shl", each<[](In x) { return low32(x.b) < 64 ? x.a << low32(x.b) : 0; }>},
    {"shr", each<shiftRight>},
    {"shf.l.wrap", rare<[](In x) { return (funnel(x) << (x.c & 31) >> 32); }>},
    {"shf.r.wrap", rare<[](In x) { return (funnel(x) >> (x.c & 31)); }>},
    {"shf.l.clamp", rare<[](In x) { return (funnel(x) << std::min<Word>(low32(x.c), 32) >> 32); }>},
    {"shf.r.clamp", rare<[](In x) { return (funnel(x) >> std::min<Word>(low32(x.c), 32)); }>},
    {"popc", rare<[](In x) -> Word { return std::popcount(x.a & x.mask); }>, 4},
    {"clz", rare<[](In x) -> Word { return x.bits - std::bit_width(x.a & x.mask); }>, 4},
    {"bfind.shiftamt", rare<shiftToHighestBit>, 4},
    {"bfind", rare<highestBit>, 4},
    {"brev", rare<reverseBits>, 4},
    {"fns", rare<findNthSet>, 20},
    {"bmsk.clamp", rare<[](In x) { return low32(x.a) < 32 ? lowBits(low32(x.b)) << low32(x.a) : 0; }>},
    {"bmsk.wrap", rare<[](In x) { return lowBits(x.b & 31) << (x.a & 31); }>},
    {"bfe", rare<extractField>},
    {"bfi", rare<insertField>},
    {"prmt", rare<permuteBytes>},
};

} // namespace

Operations integerOperations() { return kOperations; }

} // namespace simulator
