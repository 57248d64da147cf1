// Words and locked rows that many threads of a GPU update.
#ifndef APPROXCC_RECORD_SLOTS_H
#define APPROXCC_RECORD_SLOTS_H

#include "layout.h"

namespace approxcc {
namespace recording {

__device__ __forceinline__ Word latest(const Word* word) { return *static_cast<const volatile Word*>(word); }

/// SplitMix64's finalizer.
__device__ __forceinline__ Word scrambled(Word bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  return (bits ^ bits >> 27) * 0x94d049bb133111eb;
}

/// Orders as the doubles do. No finite value gives zero, and neither does its complement.
__device__ __forceinline__ Word rankOf(Word bits) {
  return bits ^ (static_cast<Word>(static_cast<long long>(bits) >> 63) | Word{1} << 63);
}

__device__ __forceinline__ bool isFinite(Word bits) { return (bits >> 52 & 0x7ff) != 0x7ff; }

__device__ __forceinline__ bool tryLock(Word* slot) {
  if (atomicExch(slot, kBusy) == kBusy) return false;
  __threadfence();
  return true;
}

__device__ __forceinline__ void unlock(Word* slot) {
  __threadfence();
  atomicExch(slot, kFull);
}

} // namespace recording
} // namespace approxcc

#endif
