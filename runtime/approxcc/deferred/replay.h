// The second pass. Each warp gathers marked items until it has 32, runs them, and leaves its marks cleared.
#ifndef APPROXCC_DEFERRED_REPLAY_H
#define APPROXCC_DEFERRED_REPLAY_H

#include "item.h"

namespace approxcc {
namespace deferred {

constexpr unsigned kReplayWarps = 4;
constexpr unsigned kReplayThreads = kReplayWarps * kLanes;

struct MarkedLaunch {
  Marks marks;
  unsigned wordCount;
  /// Of the first pass.
  dim3 grid, block;
};

/// Words of marks are dealt to the warps in turn, so that a run of marked items is spread over all of them.
class Replay {
public:
  __device__ __forceinline__ explicit Replay(const MarkedLaunch& launch) : launch(launch) {
    const unsigned warp = blockIdx.x * kReplayWarps + threadIdx.x / kLanes;
    const bool hasMarks =
        __any_sync(kAllLanes, launch.marks.words[lane() * kFlagSpacing] == launch.marks.ticket);
    if (lane() == 0) own().nextWord = hasMarks && warp < warpCount() ? warp : launch.wordCount;
    if (lane() == 0) own().count = 0;
    own().words[lane()] = 0;
  }

  /// Whether some lane of this warp has another item. The whole warp calls it.
  __device__ __forceinline__ bool next() const {
    WarpState& state = own();
    __syncwarp();
    unsigned count = state.count > kLanes ? state.count - kLanes : 0;
    unsigned nextWord = state.nextWord;
    unsigned ownWord = state.words[lane()];
    if (lane() < count) state.items[lane()] = state.items[kLanes + lane()];
    __syncwarp();
    while (count < kLanes) {
      const unsigned holders = __ballot_sync(kAllLanes, ownWord != 0);
      if (holders == 0) {
        if (nextWord >= launch.wordCount) break;
        ownWord = take(nextWord + lane() * warpCount());
        nextWord += kLanes * warpCount();
        continue;
      }
      // A whole word at a time, so that neighbours in the first pass are neighbours here.
      const unsigned holder = static_cast<unsigned>(__ffs(static_cast<int>(holders)) - 1);
      const unsigned word = __shfl_sync(kAllLanes, ownWord, static_cast<int>(holder));
      const unsigned firstItem = (nextWord - (kLanes - holder) * warpCount()) * kLanes;
      if (word >> lane() & 1) state.items[count + __popc(word & ((1u << lane()) - 1))] = firstItem + lane();
      if (lane() == holder) ownWord = 0;
      count += __popc(word);
    }
    state.words[lane()] = ownWord;
    if (lane() == 0) state.count = count, state.nextWord = nextWord;
    __syncwarp();
    return count != 0;
  }

  __device__ __forceinline__ bool hasItem() const { return lane() < own().count; }

  __device__ __forceinline__ Item item() const {
    unsigned rest = own().items[lane()];
    const uint3 thread = takeIndex(rest, launch.block);
    const uint3 block = takeIndex(rest, launch.grid);
    return {thread, block, launch.block, launch.grid, false, launch.marks};
  }

private:
  static constexpr unsigned kAllLanes = 0xffffffff;

  /// In shared memory, so that the exact code has all the registers.
  struct WarpState {
    unsigned items[2 * kLanes];
    /// Those that the lanes read last, less the ones that are in `items`.
    unsigned words[kLanes];
    unsigned count, nextWord;
  };

  static __device__ __forceinline__ WarpState& own() {
    __shared__ WarpState states[kReplayWarps];
    return states[threadIdx.x / kLanes];
  }

  static __device__ __forceinline__ unsigned lane() { return threadIdx.x % kLanes; }

  /// Odd, or a column of an image whose width is a power of two would fall to a few warps. The last warp is idle.
  static __device__ __forceinline__ unsigned warpCount() { return gridDim.x * kReplayWarps - 1; }

  __device__ __forceinline__ unsigned take(unsigned index) const {
    if (index >= launch.wordCount) return 0;
    unsigned* const address = launch.marks.words + kFlagWords + index;
    const unsigned word = *address;
    if (word != 0) *address = 0;
    return word;
  }

  static __device__ __forceinline__ uint3 takeIndex(unsigned& rest, dim3 size) {
    uint3 index;
    index.x = rest % size.x, rest /= size.x;
    index.y = rest % size.y, rest /= size.y;
    index.z = rest % size.z, rest /= size.z;
    return index;
  }

  const MarkedLaunch launch;
};

} // namespace deferred
} // namespace approxcc

#endif
