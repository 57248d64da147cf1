// A deferred launch in the place of a Thrust or CUB algorithm that applies a functor to each element. It names nothing of
// theirs, since it is read before them.
#ifndef APPROXCC_DEFERRED_ALGORITHM_H
#define APPROXCC_DEFERRED_ALGORITHM_H

#include "../deferred.h"

namespace approxcc {
namespace deferred {

struct NoOutput {};

template <class Index> struct Indices {
  __device__ __forceinline__ Index operator[](unsigned place) const { return static_cast<Index>(place); }
};

// The pointer behind a device_vector's iterator or a device_ptr. The second argument ranks them.
template <class Iterator> auto unwrapped(Iterator place, int) -> decltype(place.base().get()) {
  return place.base().get();
}
template <class Iterator> auto unwrapped(Iterator place, long) -> decltype(place.get()) {
  return place.get();
}
template <class Iterator> Iterator unwrapped(Iterator place, ...) { return place; }

template <class Functor, class Out, class... In>
__device__ __forceinline__ void applyAt(const Item& item, unsigned place, Functor& functor, Out* out,
                                        In... in) {
  out[place] = functor.approxcc_as_item(item, in[place]...);
}

template <class Functor, class... In>
__device__ __forceinline__ void applyAt(const Item& item, unsigned place, Functor& functor, NoOutput,
                                        In... in) {
  functor.approxcc_as_item(item, in[place]...);
}

template <class Functor, class... Arrays>
__device__ __forceinline__ void applyTo(const Item& item, unsigned count, Functor& functor,
                                        Arrays... arrays) {
#ifdef APPROXCC_FILLS_KERNELS
  const unsigned place = item.blockIdx.x * item.blockDim.x + item.threadIdx.x;
  if (place < count) deferred::applyAt(item, place, functor, arrays...);
#endif
}

template <class Functor, class... Arrays>
static __global__ void approxcc_first_algorithm(Marks marks, unsigned count, Functor functor,
                                                Arrays... arrays) {
  deferred::applyTo(ownItem(marks), count, functor, arrays...);
}

template <class Functor, class... Arrays>
static __global__ void approxcc_second_algorithm(MarkedLaunch marked, unsigned count, Functor functor,
                                                 Arrays... arrays) {
  for (Replay replay(marked); replay.next();)
    if (replay.hasItem()) {
      Functor own = functor;
      deferred::applyTo(replay.item(), count, own, arrays...);
    }
}

template <class Functor, class... Arrays>
static bool launchOver(const Items& items, unsigned count, const Functor& functor, Arrays... arrays) {
  return !deferred::isSettled(items, approxcc_first_algorithm<Functor, Arrays...>) &&
         deferred::launchPasses(items, approxcc_first_algorithm<Functor, Arrays...>,
                                approxcc_second_algorithm<Functor, Arrays...>, count, functor, arrays...);
}

/// False if nothing was launched, and no error left: the caller then calls the algorithm.
template <class Functor, class... Iterators>
static bool applyToEach(long long fewest, InGraphs inGraphs, IfCrowded ifCrowded, cudaStream_t stream,
                        long long count, const Functor& functor, Iterators... iterators) {
  constexpr unsigned kThreads = 256;
  if (count <= 0 || count > 1ll << 31 || cudaPeekAtLastError() != cudaSuccess) return false;
  const Launch launch = {dim3(static_cast<unsigned>((count + kThreads - 1) / kThreads)), dim3(kThreads), 0,
                         namedStream(stream)};
  return mayBeRewritten(launch) &&
         deferred::launchOver(Items(launch, fewest, inGraphs, ifCrowded), static_cast<unsigned>(count),
                              functor, deferred::unwrapped(iterators, 0)...);
}

} // namespace deferred
} // namespace approxcc

#endif
