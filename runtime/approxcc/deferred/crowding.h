// Where nearly every item is marked, the first pass is only a cost. So a second pass that finds this tells the host, and
// most later launches of that kernel are the original one, until one of the others finds room again.
#ifndef APPROXCC_DEFERRED_CROWDING_H
#define APPROXCC_DEFERRED_CROWDING_H

#include "../launch.h"
#include "item.h"

#pragma GCC visibility push(hidden)
namespace approxcc {
namespace deferred {

/// What a launch does after a crowded one. Only a kernel that gives the same results in place may leave its passes out,
/// since the host hears of crowding whenever it happens to.
enum class IfCrowded { Deferred, Original };

/// Of the kernels that last used one buffer of marks. All zero at first.
class Crowding {
public:
  /// False if the launch should be the original one. Its `size` is in the smallest launches that would be deferred.
  bool admits(const void* kernel, double size, CrowdingReport& report) {
    // Pinned memory takes long to get, which a program of few or short launches would feel.
    if (work < kUnwatchedWork && (work += size < kMostOfOne ? size : kMostOfOne) >= kUnwatchedWork)
      allocate();
    if (watches == nullptr) return true;
    Watch& watch = watchOf(kernel);
    report = {&watch.isCrowded, watch.isCrowded != 0};
    return !report.wasCrowded || ++watch.crowdedLaunches % kLaunchesOfProbe == 0;
  }

private:
  static constexpr double kMostOfOne = 256, kUnwatchedWork = 3 * kMostOfOne;
  static constexpr unsigned kWatches = 16, kLaunchesOfProbe = 32;

  struct Watch {
    const void* kernel;
    volatile unsigned isCrowded;
    unsigned crowdedLaunches;
  };

  void allocate() {
    const InternalCallScope internalCalls;
    void *memory = nullptr, *onDevice = nullptr;
    if (!succeeded(cudaHostAlloc(&memory, kWatches * sizeof(Watch), cudaHostAllocMapped)) ||
        !succeeded(cudaHostGetDevicePointer(&onDevice, memory, 0)) || onDevice != memory)
      return;
    __builtin_memset(memory, 0, kWatches * sizeof(Watch));
    watches = static_cast<Watch*>(memory);
  }

  Watch& watchOf(const void* kernel) {
    for (Watch* watch = watches; watch < watches + kWatches; ++watch)
      if (watch->kernel == kernel) return *watch;
    Watch& taken = watches[oldest++ % kWatches];
    taken.kernel = kernel, taken.isCrowded = 0;
    return taken;
  }

  /// The context frees them.
  Watch* watches;
  double work;
  unsigned oldest;
};

} // namespace deferred
} // namespace approxcc
#pragma GCC visibility pop

#endif
