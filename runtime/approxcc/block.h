// What the code round a region needs where a whole block computes it. All its threads must take one way, since the
// original has barriers.
#ifndef APPROXCC_BLOCK_H
#define APPROXCC_BLOCK_H

namespace approxcc {

class Block {
public:
  /// Waits for the other threads, if `gate` says that the original would. Returns whether this one is the keeper of a
  /// whole block: no thread has left the kernel, and there is no other keeper.
  __device__ __forceinline__ bool gather(bool gate, bool isKeeper) {
    if (!hasGathered)
      isWhole = gate && __syncthreads_count(1) == static_cast<int>(blockDim.x * blockDim.y * blockDim.z) &&
                __syncthreads_count(isKeeper) == 1;
    hasGathered = true;
    keeps = isWhole && isKeeper;
    return keeps;
  }

  /// Whether this thread evaluates the model. A network needs all lanes of the keeper's warp.
  __device__ __forceinline__ bool asks(bool gate, bool isKeeper, bool allAsk) {
    gather(gate, isKeeper);
    isAsking = isWhole && (allAsk || __any_sync(__activemask(), keeps));
    return isAsking;
  }

  /// Whether a test holds in all threads. Each must call it.
  __device__ __forceinline__ bool allMeet(bool holds) const { return isWhole && __syncthreads_and(holds); }

  /// The result counts only if every thread that asked has one.
  template <class Result> __device__ __forceinline__ Result agree(Result result, bool isEligible) const {
    result.approximated = allMeet(isEligible && (result.approximated || !isAsking));
    return result;
  }

  /// Stands for the barriers after which the original's stores could be read.
  __device__ __forceinline__ void meet() const {
    if (isWhole) __syncthreads();
  }

  /// For a declaration in an `if`.
  __device__ __forceinline__ explicit operator bool() const { return false; }

private:
  bool hasGathered = false;
  bool isWhole = false;
  bool keeps = false;
  bool isAsking = false;
};

} // namespace approxcc

#endif
