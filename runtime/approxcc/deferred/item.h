// What the copy of a kernel, and of each function on its way to a region, knows of the item that it runs.
#ifndef APPROXCC_DEFERRED_ITEM_H
#define APPROXCC_DEFERRED_ITEM_H

namespace approxcc {
namespace deferred {

constexpr unsigned kLanes = 32;
/// Each flag has a line of the cache to itself, since stores to one line wait for each other.
constexpr unsigned kFlagSpacing = 32;
constexpr unsigned kFlagWords = kLanes * kFlagSpacing;

/// A word with so many marks is dense: a warp replays it as it is.
constexpr int kDenseMarks = 26;

/// 32 pairs of flags, for sparse and for dense words, then one bit for each thread of the first pass, so there is room for every mark.
struct Marks {
  unsigned* words;
  /// A flag holds it once this launch has made a mark. Never 0.
  unsigned ticket;
};

/// Where a second pass tells the host that nearly all items were marked. It writes only a change, which delays its end.
struct CrowdingReport {
  /// Null if none is wanted.
  volatile unsigned* isCrowded;
  bool wasCrowded;
};

struct Item {
  uint3 threadIdx, blockIdx;
  dim3 blockDim, gridDim;
  /// A constant in each kernel, so the first holds no exact code and the second no network.
  bool isFirstPass;
  Marks marks;

  /// In the first pass, marks the item and ends its thread. In the second, returns false.
  __device__ __forceinline__ bool defer(bool isDeferred = true) const {
    if (!isFirstPass || !isDeferred) return false;
    const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    const unsigned index =
        ((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    const unsigned word = index / kLanes;
    // Where blocks are whole warps, a warp's marks are one word, and one lane makes them all.
    unsigned marked = 1u << index % kLanes, lanes;
    asm volatile("activemask.b32 %0;" : "=r"(lanes));
    if (blockDim.x * blockDim.y * blockDim.z % kLanes == 0) marked = (lanes & (marked - 1)) == 0 ? lanes : 0;
    unsigned* const flag = marks.words + word % kLanes * kFlagSpacing + (__popc(marked) >= kDenseMarks);
    if (marked != 0) {
      // Not atomicOr(), which waits for a value in some builds.
      asm volatile(
          "red.global.or.b32 [%0], %1;" ::"l"(__cvta_generic_to_global(marks.words + kFlagWords + word)),
          "r"(marked));
      // Stores to one line wait for each other, and loads do not.
      if (*flag != marks.ticket)
#if __CUDA_ARCH__ >= 700
        asm volatile("st.relaxed.gpu.global.u32 [%0], %1;" ::"l"(__cvta_generic_to_global(flag)),
                     "r"(marks.ticket));
#else
        *static_cast<volatile unsigned*>(flag) = marks.ticket;
#endif
    }
    asm volatile("exit;" ::: "memory");
    __builtin_unreachable();
  }
};

__device__ __forceinline__ Item ownItem(Marks marks) {
  return {threadIdx, blockIdx, blockDim, gridDim, true, marks};
}

} // namespace deferred
} // namespace approxcc

#endif
