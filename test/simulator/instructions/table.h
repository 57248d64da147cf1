// The instruction set. To add an instruction, add a row to one of these tables.
// GCC 12 needs parentheses around a `>>` in a lambda that is a template's argument.
#pragma once

#include "machine/warp.h"

#include <span>

namespace simulator {

struct Operation {
  /// The opcode's first word, and others that it must have. The first row that matches is taken.
  std::string_view pattern;
  Handler run;
  std::uint8_t cycles = 1;
  Meeting meeting = Meeting::None;
  Flow flow = Flow::Next;
};

using Operations = std::span<const Operation>;

/// Tried first, and only for floating-point types.
Operations floatOperations();
Operations integerOperations();
Operations comparisons();
Operations conversions();
Operations memoryOperations();
Operations controlOperations();
Operations warpOperations();
Operations tensorOperations();
Operations warpgroupOperations();

/// Fills in all that follows from `instruction.opcode`.
void decodeOpcode(Instruction& instruction);

/// What runs a `mov` from a register such as %tid.x. Null for other names.
Handler specialRegisterReader(std::string_view name);

/// Runs vprintf or the like for the active lanes.
void callDriverFunction(Warp& warp, const Instruction& instruction, std::string_view name);

/// Sets the first operand in each active lane. The loop for a full warp is the one that vectorises.
template <class Compute> void setLanes(Warp& warp, const Instruction& instruction, Compute compute) {
  Row& result = warp.write(instruction.operands[0]);
  if (warp.active != kAllLanes) return forLanes(warp.active, [&](int lane) { result[lane] = compute(lane); });
  Row fresh;
  for (int lane = 0; lane < kLanes; ++lane) fresh[lane] = compute(lane);
  result = fresh;
}

/// The operands after the result.
struct Sources {
  Sources(const Warp& warp, const Instruction& instruction)
      : a(warp.read(instruction.operands[1])), b(warp.read(instruction.operands[2])),
        c(warp.read(instruction.operands[3])), d(warp.read(instruction.operands[4])) {}
  const Row &a, &b, &c, &d;
};

/// One element of a floating-point operand, after `.ftz`.
inline double readElement(Word bits, int element, Type type, const Modes& modes) {
  bits >>= element * type.bits;
  return toReal(modes.flushes ? flushed(bits, type) : bits, type);
}

/// One element of a floating-point result, after rounding, `.sat`, `.relu`, `.satfinite` and `.ftz`.
Word finishElement(double value, const Modes& modes);

} // namespace simulator
