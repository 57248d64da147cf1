// Instructions that wait for other lanes of their warp.
#include "machine/warp.h"
#include "support/failure.h"

#include <utility>

namespace simulator {
namespace {

/// Since Volta, lanes may meet in different instructions of the same kind.
bool isSameMeeting(const Path& a, const Path& b) {
  if (b.wait != Path::Wait::Members || a.members != b.members) return false;
  return a.next == b.next ||
         (a.next[-1].meeting == Meeting::Members && a.next[-1].opcode == b.next[-1].opcode);
}

} // namespace

void Warp::meet(const Instruction& instruction) {
  const bool isWhole = instruction.meeting == Meeting::Whole;
  if (isWhole && live != kAllLanes)
    fail(cudaErrorIllegalInstruction, "lanes missing: " + hex(~live) + " have exited or never existed");
  const Row& masks = read(instruction.operands[instruction.operandCount - 1]);
  Mask complete = 0;
  for (Mask rest = active; rest != 0;) {
    faultingLane = std::countr_zero(rest);
    const Mask members = isWhole ? kAllLanes : static_cast<Mask>(masks[faultingLane]);
    Mask group = 0;
    for (int lane = 0; lane < kLanes; ++lane)
      group |= Mask{isWhole || static_cast<Mask>(masks[lane]) == members} << lane;
    group &= rest;
    if ((group & ~members) != 0)
      fail(cudaErrorIllegalInstruction, "lanes " + hex(group & ~members) + " are not in their own mask");
    if (group == (members & live))
      complete |= group;
    else
      divert({group, path.frame, path.next, Path::Wait::Members, members});
    rest &= ~group;
  }
  const bool doSomeWait = complete != active;
  active = complete;
  if (active != 0) instruction.run(*this, instruction);
  if (doSomeWait) runMeetings();
}

void Warp::runMeetings() {
  for (const Path& waiting : otherPaths) {
    if (waiting.wait != Path::Wait::Members) continue;
    const Instruction& instruction = waiting.next[-1];
    Mask arrived = 0;
    for (const Path& other : otherPaths)
      if (isSameMeeting(waiting, other)) arrived |= other.lanes;
    if (arrived == (instruction.meeting == Meeting::Whole ? kAllLanes : waiting.members & live))
      runMeeting(instruction, arrived);
  }
}

/// Each path has operands of its own, so they are gathered in a frame that is made for the purpose.
void Warp::runMeeting(const Instruction& instruction, Mask lanes) {
  const unsigned count = instruction.operands.size();
  Frame gathered{.function = path.frame->function, .registers = std::vector<Row>(count + 1)};
  Instruction joint = instruction;
  for (unsigned i = 0; i < count; ++i) {
    joint.operands[i].row = i;
    joint.operands[i].isConstant = false;
  }
  joint.second.row = count;
  for (const Path& other : otherPaths) {
    for (unsigned i = 0; i < count; ++i) {
      forLanes(other.lanes & lanes, [&](int lane) {
        gathered.registers[i][lane] = other.frame->read(other.next[-1].operands[i])[lane];
      });
    }
  }
  Frame* const own = std::exchange(path.frame, &gathered);
  active = lanes;
  joint.run(*this, joint);
  path.frame = own;
  for (Path& other : otherPaths) {
    if ((other.lanes & lanes) == 0) continue;
    other.wait = Path::Wait::Nothing;
    const Instruction& original = other.next[-1];
    forLanes(other.lanes, [&](int lane) {
      for (unsigned i = 0; i < original.argumentSizes[0]; ++i)
        if (!original.operands[i].isConstant)
          other.frame->registers[original.operands[i].row][lane] = gathered.registers[i][lane];
      other.frame->registers[original.second.row][lane] = gathered.registers[count][lane];
    });
  }
}

} // namespace simulator
