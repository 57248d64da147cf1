// All that a generated model needs. docs/internals/runtime.md describes what it does at run time.
#ifndef APPROXCC_NETWORK_H
#define APPROXCC_NETWORK_H

#include "call.h"
#include "call/transforms.h"
#include "network/thread.h"
#include "network/warp.h"
#include "protocol/network_layout.h"

namespace approxcc {
namespace device {

/// What a call does when some lanes of its warp are elsewhere.
enum class InPartialWarp : unsigned char { PerThread, Exact };

template <class S> __device__ __forceinline__ bool areFinite(const float (&columns)[S::kColumns]) {
  // Features fit fp16, and the other activations are bounded.
  if (!S::kRectifies || S::kHiddenLayers == 0) return true;
  bool holds = true;
#pragma unroll
  for (int column = 0; column < S::kColumns; ++column) holds &= fits(columns[column], 3.40282347e38f);
  return holds;
}

/// One call of a network of shape S. Construct it before the guard and the features, which may branch by lane.
/// It `IsAlone` if the call keeps nothing else in registers meanwhile, such as a bypass.
template <class S, InPartialWarp Partial, bool IsAlone = false> class Network {
public:
  /// `vectors` is in global memory, and does not change while the kernel runs.
  __device__ __forceinline__ explicit Network(const uint4 (&vectors)[S::kSize])
      : weights(vectors), warp(vectors) {
    // Not __activemask(): under -G that is a function, in which lanes from two call sites could meet.
    // The register cap finds rewritten kernels by the comment.
    unsigned lanes;
    asm volatile("activemask.b32 %0; // approxcc network" : "=r"(lanes));
    isWholeWarp = lanes == kAllLanes;
#ifdef APPROXCC_STAGED_WMMA
    isWholeWarp &= mayMultiply();
#endif
  }

  /// Whether `columns` are those of the call. Lanes that are not `inside` the domain must call it too.
  __device__ __forceinline__ bool run(bool inside, const float* features,
                                      float (&columns)[S::kColumns]) const {
    float sums[S::Last::kBlocks * kQuad] = {};
    if (__builtin_expect(isWholeWarp, true)) {
      __syncwarp();
      warp.run(features, sums);
    } else if (Partial == InPartialWarp::PerThread && inside) {
      ThreadNetwork<S>::run(weights, features, sums);
    }
#pragma unroll
    for (int column = 0; column < S::kColumns; ++column) columns[column] = sums[column] + lastBias(column);
    // No early return: a flag that comes from several branches is kept in a register, not a predicate.
    return inside & (isWholeWarp | (Partial == InPartialWarp::PerThread));
  }

private:
  static constexpr unsigned kAllLanes = 0xffffffff;

  __device__ __forceinline__ float lastBias(int column) const {
    const uint4 vector = weights[S::kLastBiasOffset + column / kQuad];
    const unsigned words[] = {vector.x, vector.y, vector.z, vector.w};
    return __uint_as_float(words[column % kQuad]);
  }

  const uint4* weights;
  WarpNetwork<S, IsAlone> warp;
  bool isWholeWarp;
};

} // namespace device
} // namespace approxcc

#endif
