#pragma once

#include "machine/instruction.h"

#include <memory>
#include <string>

namespace simulator {

class Block;
struct Barrier;

constexpr Mask laneBit(int lane) { return Mask{1} << lane; }
constexpr bool contains(Mask lanes, int lane) { return (lanes >> lane & 1) != 0; }

template <class Visit> void forLanes(Mask lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
}

/// One call of a function, by lanes that made it together.
struct Frame {
  const Function* function = nullptr;
  std::vector<Row> registers;
  Frame* caller = nullptr;
  const Instruction* call = nullptr;
  Word localBegin = 0;
  int depth = 0;
  Mask lanes = 0; ///< Those that have not returned.

  Word localEnd() const { return localBegin + function->frameBytes; }
  const Row& read(const Operand& operand) const {
    return (operand.isConstant ? function->constants : registers)[operand.row];
  }
};

/// Lanes that are at the same place.
struct Path {
  enum class Wait : std::uint8_t { Nothing, Turn, Members, Block };

  Mask lanes = 0;
  Frame* frame = nullptr;
  const Instruction* next = nullptr; ///< A path that waits does so in the instruction before this.
  Wait wait = Wait::Nothing;
  Mask members = 0;
  const Barrier* barrier = nullptr;
};

/// A cp.async that no wait has covered yet.
struct PendingCopy {
  std::byte* destination;
  std::array<std::byte, 16> bytes;
  Word size;
  int lane;
  Word age; ///< The groups committed since.
};

enum class Progress : std::uint8_t { Stuck, Moving, Spinning };

class Warp {
public:
  Warp(Block& block, Word firstThread);

  void start();
  Progress run(Word instructionBudget);
  void pass(const Barrier& barrier);
  std::string describeWaiting() const;

  // The rest is for instructions.

  const Row& read(const Operand& operand) const { return path.frame->read(operand); }
  Row& write(const Operand& operand) const { return path.frame->registers[operand.row]; }
  /// The lanes in which a predicate holds.
  Mask holds(const Operand& predicate) const;

  /// Takes lanes off the current path.
  void divert(const Path& other);
  Frame& enter(const Function& function, Mask lanes, const Instruction* call);
  void exit(Mask lanes);
  std::byte* localMemory(int lane) const { return stacks.get() + lane * stackBytes; }

  Block& block;
  const Word firstThread, stackBytes;
  Path path;
  std::vector<Path> otherPaths;
  Mask active = 0; ///< The lanes of the path whose guard holds.
  Mask live = 0;
  Word cycles = 0;
  int faultingLane = 0;
  std::vector<PendingCopy> pendingCopies;

private:
  bool choosePath();
  void runBasicBlock();
  void meet(const Instruction& instruction);
  void runMeetings();
  void runMeeting(const Instruction& instruction, Mask lanes);

  std::vector<std::unique_ptr<Frame>> frames;
  std::unique_ptr<std::byte[]> stacks;
  Word polls = 0, pollsWhileDiverged = 0;
};

/// An instruction's text on one line, in quotes.
std::string quote(const Instruction& instruction);

} // namespace simulator
