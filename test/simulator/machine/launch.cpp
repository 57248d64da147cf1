// Decides which blocks run when.
#include "machine/launch.h"

#include "machine/block.h"
#include "support/failure.h"
#include "support/settings.h"

namespace simulator {
namespace {

/// Blocks start in order, or shuffled within a window, as a kernel may wait for blocks well before its own.
class BlockOrder {
public:
  explicit BlockOrder(const Launch& launch)
      : count(launch.grid.volume()), window(std::min<Word>(launch.residentBlocks, shuffles() ? 64 : 1)) {}

  bool isFinished() const { return next == count && waiting.empty(); }

  Word take() {
    if (waiting.empty())
      while (next < count && waiting.size() < window) waiting.push_back(next++);
    std::swap(waiting[chooseAmong(waiting.size())], waiting.back());
    const Word index = waiting.back();
    waiting.pop_back();
    return index;
  }

private:
  Word count, window, next = 0;
  std::vector<Word> waiting;
};

} // namespace

std::string Extent::text() const {
  return "(" + std::to_string(x) + "," + std::to_string(y) + "," + std::to_string(z) + ")";
}

Effort runKernel(Launch& launch) {
  Effort effort;
  BlockOrder order(launch);
  std::vector<std::unique_ptr<Block>> blocks;
  // Few blocks are resident, which is kind to the host's caches, until one waits for another.
  Word wanted = shuffles() ? 3 : 1;
  for (bool isRunning = true; isRunning;) {
    while (blocks.size() < std::min(wanted, launch.residentBlocks) && !order.isFinished())
      blocks.emplace_back(std::make_unique<Block>(launch, effort))->start(order.take());
    isRunning = !order.isFinished();
    for (const auto& block : blocks) {
      if (block->isFinished() && !order.isFinished()) block->start(order.take());
      if (block->isFinished()) continue;
      isRunning = true;
      if (block->runRound() == Progress::Spinning) wanted = std::min(wanted + 1, launch.residentBlocks);
    }
    if (effort.instructions > settings().stepLimit)
      fail(cudaErrorLaunchTimeout, "the kernel seems to hang: it ran past SIMULATOR_STEP_LIMIT");
  }
  return effort;
}

} // namespace simulator
