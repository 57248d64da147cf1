#include "machine/block.h"

#include "machine/memory.h"
#include "support/failure.h"
#include "support/settings.h"

namespace simulator {

Block::Block(Launch& launch, Effort& effort) : launch(launch), effort(effort) {
  for (Word first = 0; first < launch.block.volume(); first += kLanes) warps.emplace_back(*this, first);
}

void Block::start(Word linearIndex) {
  index = linearIndex;
  liveThreads = launch.block.volume();
  barriers = {};
  for (std::vector<std::byte>& bytes : shared) fillWithGarbage(bytes.data(), bytes.size());
  for (Warp& warp : warps) warp.start();
}

Progress Block::runRound() {
  constexpr Word kLongTurn = 1 << 16, kShortTurn = 200;
  Progress progress = Progress::Stuck;
  const Word first = chooseAmong(warps.size());
  const bool isBackward = chooseAmong(2) == 1;
  for (Word i = 0; i < warps.size(); ++i) {
    Warp& warp = warps[(first + (isBackward ? warps.size() - i : i)) % warps.size()];
    progress = std::max(progress, warp.run(shuffles() ? 1 + chooseAmong(kShortTurn) : kLongTurn));
  }
  if (progress != Progress::Stuck) return progress;
  std::string message = "deadlock in block " + launch.grid.coordinatesOf(index).text();
  for (const Warp& warp : warps) message += warp.describeWaiting();
  fail(cudaErrorLaunchFailure, message);
}

void Block::releaseBarriers() {
  for (Barrier& barrier : barriers) {
    if (barrier.arrived == 0 || barrier.arrived < (barrier.expected != 0 ? barrier.expected : liveThreads))
      continue;
    for (Warp& warp : warps) warp.pass(barrier);
    barrier = {};
  }
}

void Block::retire(Word threadCount) {
  liveThreads -= threadCount;
  releaseBarriers();
}

std::vector<std::byte>& Block::sharedMemory(Word range) {
  if (range >= shared.size()) shared.resize(range + 1);
  std::vector<std::byte>& bytes = shared[range];
  if (bytes.empty()) {
    bytes.resize(range == 0 ? launch.dynamicSharedBytes : launch.program->sharedVariable(range).size);
    fillWithGarbage(bytes.data(), bytes.size());
  }
  return bytes;
}

} // namespace simulator
