// Runs a warp's paths, the lowest first, and joins those that reach the same place.
#include "machine/warp.h"

#include "machine/block.h"
#include "machine/memory.h"
#include "support/failure.h"

#include <algorithm>

namespace simulator {
namespace {

constexpr Word kFrameAlignment = 64, kCallStackBytes = 64 << 10;
/// After so many volatile loads and the like, a warp is taken to be waiting for another, or a path for another.
constexpr Word kWarpPatience = 128, kPathPatience = 2048;

bool isBefore(const Path& a, const Path& b) {
  if (a.wait != b.wait) return a.wait < b.wait;
  return a.frame->depth != b.frame->depth ? a.frame->depth > b.frame->depth : a.next->rank < b.next->rank;
}

bool canRun(const Path& path) { return path.wait <= Path::Wait::Turn; }

Word stackBytesOf(const Function& kernel) {
  return roundUp(kernel.frameBytes, kFrameAlignment) + (kernel.calls ? kCallStackBytes : 0);
}

} // namespace

std::string quote(const Instruction& instruction) {
  std::string text = "`";
  for (const char c : instruction.text)
    if (c > ' ' || text.back() != ' ') text += std::max(c, ' ');
  return text + "`";
}

Warp::Warp(Block& block, Word firstThread)
    : block(block), firstThread(firstThread), stackBytes(stackBytesOf(*block.launch.kernel)),
      stacks(std::make_unique_for_overwrite<std::byte[]>(kLanes * stackBytes)) {}

void Warp::start() {
  const Function& kernel = *block.launch.kernel;
  live = static_cast<Mask>(lowBits(block.launch.block.volume() - firstThread));
  cycles = polls = pollsWhileDiverged = 0;
  pendingCopies.clear();
  for (const auto& frame : frames) frame->lanes = 0;
  path = {live, &enter(kernel, live, nullptr), kernel.code.data()};
}

Frame& Warp::enter(const Function& function, Mask lanes, const Instruction* call) {
  const auto spare = std::ranges::find_if(frames, [](const auto& frame) { return frame->lanes == 0; });
  Frame& frame = spare != frames.end() ? **spare : *frames.emplace_back(std::make_unique<Frame>());
  frame.function = &function;
  frame.lanes = lanes;
  frame.call = call;
  frame.caller = call ? path.frame : nullptr;
  frame.depth = call ? frame.caller->depth + 1 : 0;
  frame.localBegin = call ? roundUp(frame.caller->localEnd() + 1, kFrameAlignment) : 0;
  require(frame.localEnd() <= stackBytes, cudaErrorIllegalAddress, "stack overflow");
  if (frame.registers.size() < function.registerCount) frame.registers.resize(function.registerCount);
  frame.registers[kFrameAddressRow].fill(frame.localBegin);
  if (function.frameBytes != 0)
    forLanes(lanes,
             [&](int lane) { fillWithGarbage(localMemory(lane) + frame.localBegin, function.frameBytes); });
  return frame;
}

Mask Warp::holds(const Operand& predicate) const {
  const Row& values = read(predicate);
  Word lanes = 0;
  for (Word lane = 0; lane < kLanes; ++lane) lanes |= (values[lane] & 1) << lane;
  return static_cast<Mask>(predicate.isNegated ? ~lanes : lanes);
}

void Warp::divert(const Path& other) {
  path.lanes &= ~other.lanes;
  otherPaths.push_back(other);
}

void Warp::exit(Mask lanes) {
  path.lanes &= ~lanes;
  live &= ~lanes;
  if (live == 0) {
    block.effort.cycles += cycles;
    block.effort.longestWarpCycles = std::max(block.effort.longestWarpCycles, cycles);
  }
  runMeetings();
  block.retire(std::popcount(lanes));
}

void Warp::pass(const Barrier& barrier) {
  for (Path& other : otherPaths) {
    if (other.wait != Path::Wait::Block || other.barrier != &barrier) continue;
    other.wait = Path::Wait::Nothing;
    if (!barrier.result) continue;
    Row& result = other.frame->registers[other.next[-1].operands[0].row];
    forLanes(other.lanes, [&](int lane) { result[lane] = barrier.result(barrier); });
  }
}

bool Warp::choosePath() {
  if (otherPaths.empty()) {
    pollsWhileDiverged = 0;
    return path.lanes != 0;
  }
  if (pollsWhileDiverged > kPathPatience) {
    pollsWhileDiverged = 0;
    for (Path& other : otherPaths)
      if (other.wait == Path::Wait::Turn) other.wait = Path::Wait::Nothing;
    path.wait = Path::Wait::Turn;
  }
  if (path.lanes != 0) otherPaths.push_back(path);
  path = *std::ranges::min_element(otherPaths, isBefore);
  path.lanes = 0;
  if (!canRun(path)) return false;
  path.wait = Path::Wait::Nothing;
  std::erase_if(otherPaths, [&](const Path& other) {
    const bool joins = canRun(other) && other.next == path.next && other.frame == path.frame;
    if (joins) path.lanes |= other.lanes;
    return joins;
  });
  return true;
}

void Warp::runBasicBlock() {
  const Instruction* instruction = nullptr;
  try {
    do {
      instruction = path.next++;
      ++block.effort.instructions;
      cycles += instruction->cycles;
      polls += instruction->modes.polls;
      pollsWhileDiverged += instruction->modes.polls;
      active = instruction->guard ? path.lanes & holds(*instruction->guard) : path.lanes;
      if (active == 0) continue;
      instruction->hasRun = true;
      faultingLane = std::countr_zero(active);
      if (instruction->meeting == Meeting::None)
        instruction->run(*this, *instruction);
      else
        meet(*instruction);
    } while (!instruction->endsBlock && path.lanes != 0);
  } catch (const Failure& failure) {
    const Launch& launch = block.launch;
    fail(failure.code, failure.what() + ("\n  at " + quote(*instruction)) + "\n  by thread " +
                           launch.block.coordinatesOf(firstThread + faultingLane).text() + " of block " +
                           launch.grid.coordinatesOf(block.index).text());
  }
}

Progress Warp::run(Word instructionBudget) {
  const Word begin = block.effort.instructions;
  while (block.effort.instructions - begin < instructionBudget && choosePath()) {
    runBasicBlock();
    if (polls > kWarpPatience) {
      polls = 0;
      return Progress::Spinning;
    }
  }
  return block.effort.instructions == begin ? Progress::Stuck : Progress::Moving;
}

std::string Warp::describeWaiting() const {
  std::string text;
  for (const Path& other : otherPaths) {
    text += "\n  lanes " + hex(other.lanes) + " of warp " + std::to_string(firstThread / kLanes) +
            " wait at " + quote(other.next[-1]);
    if (other.wait == Path::Wait::Members)
      text += " with lanes missing: " + hex(other.members & ~other.lanes);
  }
  return text;
}

} // namespace simulator
