// The second pass. First each warp runs the words of marks that are dense already. Then in each round a block gathers a marked
// item for each of its threads, and runs them. Warps that stay in step share their instructions: adrift, those of a long region
// overflow the cache. It leaves the marks cleared.
#ifndef APPROXCC_DEFERRED_REPLAY_H
#define APPROXCC_DEFERRED_REPLAY_H

#include "item.h"

namespace approxcc {
namespace deferred {

/// Marks are read a uint4 at a time.
constexpr unsigned kItemsPerVector = 128;

struct MarkedLaunch {
  Marks marks;
  unsigned vectorCount;
  /// Of the first pass.
  dim3 grid, block;
  CrowdingReport report;
};

class Replay {
public:
  __device__ __forceinline__ explicit Replay(const MarkedLaunch& launch) : launch(launch) {
    const uint2 flags =
        *reinterpret_cast<const uint2*>(launch.marks.words + threadIdx.x % kLanes * kFlagSpacing);
    const bool hasSparse = __any_sync(kAllLanes, flags.x == launch.marks.ticket);
    const bool hasDense = __any_sync(kAllLanes, flags.y == launch.marks.ticket);
    if (blockIdx.x == 0 && launch.report.isCrowded != nullptr) report(hasDense);
    if (!hasSparse && !hasDense) asm volatile("exit;");
    state().pending[threadIdx.x] = uint4{};
    state().nextDeal[threadIdx.x] = hasSparse ? threadIdx.x : launch.vectorCount / gridDim.x + 1;
    state().nextWord[threadIdx.x] = hasDense ? 0 : kNone;
  }

  /// Whether some thread of this warp, or later of this block, has another item. The whole block calls it.
  __device__ __forceinline__ bool next() const {
    // Code with so many registers that its blocks are smaller is long, too. Other code would only lose by waiting.
    const bool staysInStep = blockDim.x < kMostThreads, hasWord = takeDenseWord();
    if (staysInStep ? __syncthreads_or(hasWord) != 0 : hasWord) return true;
    __syncthreads();
    if (threadIdx.x == 0) state().claimed = 0;
    __syncthreads();
    gather();
    __syncthreads();
    return state().claimed != 0;
  }

  __device__ __forceinline__ bool hasItem() const { return state().items[threadIdx.x] != kNone; }

  __device__ __forceinline__ Item item() const {
    const unsigned index = state().items[threadIdx.x];
    const unsigned threads = launch.block.x * launch.block.y * launch.block.z, block = index / threads;
    return {unflattened(index - block * threads, launch.block),
            unflattened(block, launch.grid),
            launch.block,
            launch.grid,
            false,
            launch.marks};
  }

private:
  static constexpr unsigned kMostThreads = 1024, kAllLanes = ~0u, kNone = ~0u,
                            kWordsPerVector = kItemsPerVector / kLanes;

  /// In shared memory, so that the exact code has all the registers.
  struct State {
    /// What is left of the vector that a thread read last. Before that, x is a dense word and y its number.
    uint4 pending[kMostThreads];
    unsigned nextDeal[kMostThreads];
    /// Of the block's words, the first that the warp has not read.
    unsigned nextWord[kMostThreads];
    unsigned items[kMostThreads];
    /// Places in `items`. It may pass their end.
    unsigned claimed;
  };

  static __device__ __forceinline__ State& state() {
    __shared__ State shared;
    return shared;
  }

  /// Each deal gives every block one vector, so a run of marked items is spread over all of them. Who gets which
  /// varies, or a column of an image would fall to a few.
  static __device__ __forceinline__ unsigned vectorOf(unsigned deal) {
    const unsigned turn = blockIdx.x + __umulhi(deal * 0x9e3779b1U, gridDim.x);
    return deal * gridDim.x + (turn < gridDim.x ? turn : turn - gridDim.x);
  }

  /// By a word for each lane, from all over the launch. They are this block's, so no other clears them meanwhile.
  __device__ __forceinline__ void report(bool hasDense) const {
    constexpr int kCrowdedWords = 30;
    const unsigned lane = threadIdx.x % kLanes, deal = launch.vectorCount / gridDim.x * lane / kLanes;
    const unsigned word = vectorOf(deal) * kWordsPerVector + lane % kWordsPerVector;
    const bool isDense = hasDense && __popc(launch.marks.words[kFlagWords + word]) >= kDenseMarks;
    const bool isCrowded = __popc(__ballot_sync(kAllLanes, isDense)) >= kCrowdedWords;
    if (threadIdx.x == 0 && isCrowded != launch.report.wasCrowded) *launch.report.isCrowded = isCrowded;
    if (hasDense) __syncthreads();
  }

  /// Neighbouring words go to different warps.
  __device__ __forceinline__ bool takeDenseWord() const {
    const unsigned lane = threadIdx.x % kLanes;
    uint4& own = state().pending[threadIdx.x];
    unsigned& first = state().nextWord[threadIdx.x];
    state().items[threadIdx.x] = kNone;
    if (first == kNone) return false;
    unsigned holders;
    while ((holders = __ballot_sync(kAllLanes, own.x != 0)) == 0) {
      if (first / kWordsPerVector * gridDim.x >= launch.vectorCount) return own = {}, first = kNone, false;
      const unsigned word = first + lane * (blockDim.x / kLanes) + threadIdx.x / kLanes;
      own.y = vectorOf(word / kWordsPerVector) * kWordsPerVector + word % kWordsPerVector;
      own.x = takeIfDense(own.y);
      first += blockDim.x;
    }
    const unsigned holder = static_cast<unsigned>(__ffs(static_cast<int>(holders)) - 1);
    const unsigned marks = __shfl_sync(kAllLanes, own.x, holder),
                   number = __shfl_sync(kAllLanes, own.y, holder);
    if (lane == holder) own.x = 0;
    if ((marks >> lane & 1) != 0) state().items[threadIdx.x] = number * kLanes + lane;
    return true;
  }

  __device__ __forceinline__ unsigned takeIfDense(unsigned number) const {
    if (number / kWordsPerVector >= launch.vectorCount) return 0;
    unsigned& place = launch.marks.words[kFlagWords + number];
    const unsigned marks = place;
    if (__popc(marks) < kDenseMarks) return 0;
    place = 0;
    return marks;
  }

  /// Until the block has enough items, or this thread has no more marks.
  __device__ __forceinline__ void gather() const {
    uint4 marks = state().pending[threadIdx.x];
    unsigned deal = state().nextDeal[threadIdx.x];
    for (;; deal += blockDim.x) {
      if (isMarked(marks)) {
        const unsigned first = vectorOf(deal - blockDim.x) * kItemsPerVector;
        unsigned place =
            atomicAdd(&state().claimed, static_cast<unsigned>(__popc(marks.x) + __popc(marks.y) +
                                                              __popc(marks.z) + __popc(marks.w)));
        list(marks.x, first, place);
        list(marks.y, first + kLanes, place);
        list(marks.z, first + 2 * kLanes, place);
        list(marks.w, first + 3 * kLanes, place);
        if (place >= blockDim.x) break;
      }
      if (deal * gridDim.x >= launch.vectorCount) break;
      marks = take(vectorOf(deal));
    }
    state().pending[threadIdx.x] = marks;
    state().nextDeal[threadIdx.x] = deal;
  }

  /// In order, so that neighbours in the first pass are neighbours here.
  static __device__ __forceinline__ void list(unsigned& word, unsigned first, unsigned& place) {
    if (word == ~0u && place + kLanes <= blockDim.x) {
#pragma unroll 8
      for (unsigned bit = 0; bit < kLanes; ++bit) state().items[place + bit] = first + bit;
      place += kLanes, word = 0;
    }
#pragma unroll 1
    for (; word != 0 && place < blockDim.x; word &= word - 1)
      state().items[place++] = first + static_cast<unsigned>(__ffs(static_cast<int>(word)) - 1);
  }

  static __device__ __forceinline__ bool isMarked(uint4 marks) {
    return (marks.x | marks.y | marks.z | marks.w) != 0;
  }

  __device__ __forceinline__ uint4 take(unsigned index) const {
    if (index >= launch.vectorCount) return {};
    uint4* const address = reinterpret_cast<uint4*>(launch.marks.words + kFlagWords) + index;
    const uint4 marks = *address;
    if (isMarked(marks)) *address = uint4{};
    return marks;
  }

  static __device__ __forceinline__ uint3 unflattened(unsigned index, dim3 size) {
    const unsigned row = index / size.x;
    return {index % size.x, row % size.y, row / size.y};
  }

  const MarkedLaunch launch;
};

} // namespace deferred
} // namespace approxcc

#endif
