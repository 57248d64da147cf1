#include "instructions/table.h"

#include <cmath>

namespace simulator {
namespace {

template <class Number> bool isRelated(Number a, Number b, Word relations) {
  return (relations & (a < b ? Less : a == b ? Equal : a > b ? Greater : Unordered)) != 0;
}

/// The comparison alone, of one element.
bool compare(const Sources& from, int lane, int element, const Modes& modes) {
  const Type type = modes.source();
  if (!type.isFloat())
    return isRelated(Width(type).key(from.a[lane]), Width(type).key(from.b[lane]), modes.relations);
  return isRelated(readElement(from.a[lane], element, type, modes),
                   readElement(from.b[lane], element, type, modes), modes.relations);
}

Word join(bool holds, Word further, const Instruction& instruction) {
  const Word table = instruction.modes.truthTable;
  return table == 0 ? holds
                    : table >> ((2 * holds) + ((further & 1) ^ instruction.operands[3].isNegated)) & 1;
}

void setPredicate(Warp& warp, const Instruction& instruction) {
  const Modes& modes = instruction.modes;
  const Sources from(warp, instruction);
  const Word relations = modes.relations;
  const bool isSimple = modes.truthTable == 0 && instruction.second.row == kDiscardRow && !modes.flushes;
  if (isSimple && !modes.type().isFloat())
    return setLanes(warp, instruction, [&, width = Width(modes.type())](int lane) {
      return isRelated(width.key(from.a[lane]), width.key(from.b[lane]), relations);
    });
  if (isSimple && modes.type().bits == 32)
    return setLanes(warp, instruction, [&](int lane) {
      return isRelated(asFloat(from.a[lane]), asFloat(from.b[lane]), relations);
    });
  Row &first = warp.write(instruction.operands[0]), &second = warp.write(instruction.second);
  forLanes(warp.active, [&](int lane) {
    const bool holds = compare(from, lane, 0, modes);
    const bool other = modes.type().count == 2 ? compare(from, lane, 1, modes) : !holds;
    const Word further = from.c[lane];
    first[lane] = join(holds, further, instruction);
    second[lane] = join(other, further, instruction);
  });
}

void setValue(Warp& warp, const Instruction& instruction) {
  const Modes& modes = instruction.modes;
  const Sources from(warp, instruction);
  const int count = modes.source().count;
  const Word truth = modes.type().isFloat() ? fromReal(1, modes.type()) : lowBits(32 / count);
  Row& result = warp.write(instruction.operands[0]);
  forLanes(warp.active, [&](int lane) {
    Word bits = 0;
    for (int element = 0; element < count; ++element)
      bits |= truth * join(compare(from, lane, element, modes), from.c[lane], instruction) << 16 * element;
    result[lane] = bits;
  });
}

void selectBySign(Warp& warp, const Instruction& instruction) {
  const Modes& modes = instruction.modes;
  const Sources from(warp, instruction);
  Row& result = warp.write(instruction.operands[0]);
  forLanes(warp.active, [&](int lane) {
    const double sign = modes.source().isFloat() ? readElement(from.c[lane], 0, kSingle, modes)
                                                 : static_cast<std::int32_t>(from.c[lane]);
    result[lane] = sign >= 0 ? from.a[lane] : from.b[lane];
  });
}

/// Takes a bit for each of the host's classes of number.
template <int kClasses> void test(Warp& warp, const Instruction& instruction) {
  const Row& values = warp.read(instruction.operands[1]);
  Row& result = warp.write(instruction.operands[0]);
  forLanes(warp.active, [&](int lane) {
    const bool isSingle = instruction.modes.type().bits == 32;
    result[lane] = kClasses >> (isSingle ? std::fpclassify(asFloat(values[lane]))
                                         : std::fpclassify(std::bit_cast<double>(values[lane]))) &
                   1;
  });
}

constexpr Operation kOperations[] = {
    {"setp", setPredicate},
    {"set", setValue},
    {"slct", selectBySign},
    {"testp.finite", test<~(1 << FP_INFINITE | 1 << FP_NAN)>},
    {"testp.infinite", test<1 << FP_INFINITE>},
    {"testp.number", test<~(1 << FP_NAN)>},
    {"testp.notanumber", test<1 << FP_NAN>},
    {"testp.normal", test<1 << FP_NORMAL | 1 << FP_ZERO>},
    {"testp.subnormal", test<1 << FP_SUBNORMAL>},
};

} // namespace

Operations comparisons() { return kOperations; }

} // namespace simulator
