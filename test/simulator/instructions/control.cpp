// Branches, calls and block barriers.
#include "instructions/table.h"
#include "machine/block.h"
#include "support/failure.h"

#include <cstring>

namespace simulator {
namespace {

void jump(Warp& warp, Mask lanes, unsigned target) {
  const Instruction* const next = &warp.path.frame->function->code[target];
  if (lanes == warp.path.lanes)
    warp.path.next = next;
  else
    warp.divert({lanes, warp.path.frame, next});
}

/// Visits each value of the first operand, with the active lanes that have it.
template <class Visit> void forValues(Warp& warp, const Instruction& instruction, Word mask, Visit visit) {
  const Row& values = warp.read(instruction.operands[0]);
  for (Mask rest = warp.active; rest != 0;) {
    const Word value = values[std::countr_zero(rest)] & mask;
    Mask lanes = 0;
    forLanes(rest, [&](int lane) { lanes |= Mask{(values[lane] & mask) == value} << lane; });
    rest &= ~lanes;
    visit(value, lanes);
  }
}

void jumpByIndex(Warp& warp, const Instruction& instruction) {
  forValues(warp, instruction, lowBits(32), [&](Word index, Mask lanes) {
    require(index < instruction.targets.size(), cudaErrorInvalidPc, "a jump past the end of its table");
    jump(warp, lanes, instruction.targets[index]);
  });
}

void copySlots(Warp& warp, Mask lanes, const Frame& from, const std::vector<Slot>& sources, const Frame& to,
               const std::vector<Slot>& destinations) {
  for (std::size_t i = 0; i < std::min(sources.size(), destinations.size()); ++i) {
    forLanes(lanes, [&](int lane) {
      std::byte* const stack = warp.localMemory(lane);
      std::memcpy(stack + to.localBegin + destinations[i].offset, stack + from.localBegin + sources[i].offset,
                  std::min(sources[i].size, destinations[i].size));
    });
  }
}

void call(Warp& warp, const Instruction& instruction) {
  forValues(warp, instruction, lowBits(64), [&](Word address, Mask lanes) {
    const Function& callee = warp.block.launch.program->functionAt(address);
    warp.active = lanes;
    if (callee.code.empty()) return callDriverFunction(warp, instruction, callee.definition->name);
    Frame& frame = warp.enter(callee, lanes, &instruction);
    copySlots(warp, lanes, *frame.caller, instruction.arguments, frame, callee.parameters);
    warp.divert({lanes, &frame, callee.code.data()});
  });
}

void leave(Warp& warp, const Instruction&) {
  Frame& frame = *warp.path.frame;
  if (!frame.caller) return warp.exit(warp.active);
  copySlots(warp, warp.active, frame, frame.function->results, *frame.caller, frame.call->results);
  frame.lanes &= ~warp.active;
  warp.divert({warp.active, frame.caller, frame.call + 1});
}

/// The operands are: a result if it reduces, the barrier, perhaps a thread count, and a vote if it reduces.
template <bool kWaits, Word (*kResult)(const Barrier&) = nullptr>
void arrive(Warp& warp, const Instruction& instruction) {
  constexpr int kReduces = kResult == nullptr ? 0 : 1;
  const auto operand = [&](int i) {
    return static_cast<std::uint32_t>(warp.read(instruction.operands[i])[warp.faultingLane]);
  };
  require(operand(kReduces) < warp.block.barriers.size(), cudaErrorIllegalInstruction, "no such barrier");
  Barrier& barrier = warp.block.barriers[operand(kReduces)];
  for (const Path& other : warp.otherPaths)
    require(!instruction.modes.isAligned || other.wait != Path::Wait::Block || other.next == warp.path.next,
            cudaErrorIllegalInstruction, "lanes of one warp wait at different barriers");
  barrier.expected = instruction.operandCount > 1 + (2 * kReduces) ? operand(kReduces + 1) : 0;
  barrier.arrived += std::popcount(warp.active);
  if constexpr (kReduces != 0) {
    barrier.votes +=
        std::popcount(warp.active & warp.holds(instruction.operands[instruction.operandCount - 1]));
    barrier.result = kResult;
  }
  if (kWaits) warp.divert({warp.active, warp.path.frame, warp.path.next, Path::Wait::Block, 0, &barrier});
  warp.block.releaseBarriers();
}

Word count(const Barrier& barrier) { return barrier.votes; }
Word all(const Barrier& barrier) { return barrier.votes == barrier.arrived; }
Word any(const Barrier& barrier) { return barrier.votes != 0; }

void trap(Warp&, const Instruction&) { fail(cudaErrorLaunchFailure, "trap"); }

constexpr Operation kOperations[] = {
    {.pattern = "bra",
     .run = [](Warp& warp, const Instruction& self) { jump(warp, warp.active, self.targets[0]); },
     .flow = Flow::Branch},
    {.pattern = "brx.idx", .run = jumpByIndex, .flow = Flow::Branch},
    {.pattern = "call", .run = call, .cycles = 4, .flow = Flow::Call},
    {.pattern = "ret", .run = leave, .flow = Flow::Leave},
    {.pattern = "exit",
     .run = [](Warp& warp, const Instruction&) { warp.exit(warp.active); },
     .flow = Flow::Leave},
    {.pattern = "trap", .run = trap, .flow = Flow::Leave},
    {.pattern = "brkpt", .run = trap, .flow = Flow::Leave},
    {"bar.warp.sync", [](Warp&, const Instruction&) {}, 1, Meeting::Members},
    {"bar.sync", arrive<true>, 4},
    {"bar.arrive", arrive<false>},
    {"bar.red.popc", arrive<true, count>, 4},
    {"bar.red.and", arrive<true, all>, 4},
    {"bar.red.or", arrive<true, any>, 4},
    {"barrier.sync", arrive<true>, 4},
    {"barrier.arrive", arrive<false>},
    {"barrier.red.popc", arrive<true, count>, 4},
    {"barrier.red.and", arrive<true, all>, 4},
    {"barrier.red.or", arrive<true, any>, 4},
};

} // namespace

Operations controlOperations() { return kOperations; }

} // namespace simulator
