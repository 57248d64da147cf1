#pragma once

#include "machine/launch.h"
#include "machine/warp.h"

namespace simulator {

struct Barrier {
  Word arrived = 0, votes = 0;
  Word expected = 0; ///< 0 for every thread that has not exited.
  Word (*result)(const Barrier&) = nullptr;
};

/// One object runs many blocks, one after another.
class Block {
public:
  Block(Launch& launch, Effort& effort);

  void start(Word linearIndex);
  bool isFinished() const { return liveThreads == 0; }
  /// Gives each warp a turn.
  Progress runRound();

  void releaseBarriers();
  void retire(Word threadCount);
  /// The storage of a range of shared addresses.
  std::vector<std::byte>& sharedMemory(Word range);

  Launch& launch;
  Effort& effort;
  Word index = 0;
  std::array<Barrier, 16> barriers;

private:
  std::vector<Warp> warps;
  std::vector<std::vector<std::byte>> shared;
  Word liveThreads = 0;
};

} // namespace simulator
