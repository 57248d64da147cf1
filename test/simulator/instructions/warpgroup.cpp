// wgmma with both operands in shared memory, as 16-bit numbers in a swizzled layout. Each warp does its share at once.
#include "instructions/table.h"
#include "machine/access.h"
#include "machine/block.h"
#include "support/failure.h"

#include <algorithm>
#include <cstring>

namespace simulator {
namespace {

constexpr int kDepth = 16, kWarpRows = 16;
using Line = std::array<double, kDepth>;

/// A static address is taken to be in the function's largest variable.
Word wholeAddress(const Warp& warp, Word lowBits) {
  const std::vector<Word>& variables = warp.path.frame->function->sharedAddresses;
  if (lowBits >= kDynamicSharedStart || variables.empty()) return lowBits;
  const Word largest = std::ranges::max(variables, {}, [&](Word address) {
    return warp.block.launch.program->sharedVariable(address >> kSharedRangeBits).size;
  });
  return (largest >> kSharedRangeBits << kSharedRangeBits) + lowBits;
}

/// An operand as PTX's matrix descriptor gives it.
class Described {
public:
  Described(Warp& warp, const Instruction& instruction, Word descriptor, bool isTransposed)
      : access(warp, Space::Shared), type(instruction.modes.source()),
        start(wholeAddress(warp, field(descriptor, 0))), leading(field(descriptor, 16)),
        stride(field(descriptor, 32)), rowBytes(256 >> (descriptor >> 62)), isTransposed(isTransposed) {
    if (descriptor >> 62 == 0 || type.bits != 16) unsupported("instruction", instruction.opcode);
  }

  Line line(Word number) {
    Line terms{};
    for (Word term = 0; term < kDepth; ++term) {
      const Word row = isTransposed ? term : number, inRow = 2 * (isTransposed ? number : term);
      const Word address = start + (inRow / rowBytes * leading) + (row / 8 * stride) + (row % 8 * rowBytes) +
                           (inRow % rowBytes);
      Word bits = 0;
      std::memcpy(&bits, access.at(0, address ^ (address >> 3 & (rowBytes - 16)), 2), 2);
      terms[term] = toReal(bits, type);
    }
    return terms;
  }

private:
  static Word field(Word descriptor, int first) { return (descriptor >> first & 0x3fff) * 16; }

  Access access;
  Type type;
  Word start, leading, stride, rowBytes;
  bool isTransposed;
};

/// After the sums come two descriptors, three scales, and whether each operand is transposed.
void multiply(Warp& warp, const Instruction& instruction) {
  const int count = instruction.argumentSizes[0];
  const auto after = [&](int index) { return warp.read(instruction.operands[count + index])[0]; };
  if (after(2) != 1 || after(3) != 1 || after(4) != 1) unsupported("instruction", instruction.opcode);
  Described left(warp, instruction, after(0), after(5) != 0),
      right(warp, instruction, after(1), after(6) != 0);
  std::vector<Line> rows(kWarpRows), columns(instruction.modes.n);
  for (Word row = 0; row < rows.size(); ++row)
    rows[row] = left.line((warp.firstThread / kLanes % 4 * kWarpRows) + row);
  for (Word column = 0; column < columns.size(); ++column) columns[column] = right.line(column);
  const Type type = instruction.modes.type();
  for (int i = 0; i < count; ++i)
    for (int lane = 0; lane < kLanes; ++lane) {
      const Line &row = rows[(i / 2 % 2 * 8) + (lane / 4)],
                 &column = columns[(i / 4 * 8) + (lane % 4 * 2) + (i % 2)];
      Word& bits = warp.write(instruction.operands[i])[lane];
      double sum = 0;
      for (int term = 0; term < kDepth; ++term) sum += row[term] * column[term];
      bits = fromReal(sum + toReal(bits, type), type, Rounding::Zero);
    }
  ++warp.block.effort.tensorInstructions;
}

void keepOrder(Warp& /*warp*/, const Instruction& /*instruction*/) {}

constexpr Operation kOperations[] = {
    {"wgmma.mma_async", multiply, 32, Meeting::Whole},
    {"wgmma.fence", keepOrder, 1, Meeting::Whole},
    {"wgmma.commit_group", keepOrder, 1, Meeting::Whole},
    {"wgmma.wait_group", keepOrder, 1, Meeting::Whole},
};

} // namespace

Operations warpgroupOperations() { return kOperations; }

} // namespace simulator
