// A launch in two passes: the first holds no exact code and marks the items that need it, and the second replays
// those. docs/internals/deferred.md describes it.
#ifndef APPROXCC_DEFERRED_H
#define APPROXCC_DEFERRED_H

#include "deferred/items.h"
#include "deferred/replay.h"
#include "deferred/scratch.h"

namespace approxcc {
namespace deferred {

/// Whether the launch is too small or unsound, and an earlier one has asked for the kernels on this device. Small launches feel every
/// call of CUDA's runtime.
template <class... Parameters> static bool isSettled(const Items& items, void (*first)(Parameters...)) {
  constexpr unsigned kRemembered = 16;
  constexpr int kOnlyDevice = -1;
  static thread_local struct {
    void (*kernel)(Parameters...);
    int device;
  } seen[kRemembered];
  static thread_local unsigned oldest;
  const auto wasSeen = [&](int device) {
    for (const auto& one : seen)
      if (one.kernel == first && one.device == device) return true;
    return false;
  };
  if (items.areDeferrable()) return false;
  if (wasSeen(kOnlyDevice)) return true;
  int device = 0, devices = 0;
  if (cudaPeekAtLastError() != cudaSuccess || !succeeded(cudaGetDevice(&device))) return false;
  if (wasSeen(device)) return true;
  const bool isOnly = succeeded(cudaGetDeviceCount(&devices)) && devices == 1;
  seen[oldest++ % kRemembered] = {first, isOnly ? kOnlyDevice : device};
  return false;
}

/// False if nothing was launched, and no error left: the caller then makes the original launch.
/// Static, because only some files may have launch hooks.
template <class... Parameters, class... Arguments>
static bool launchPasses(const Items& items, void (*first)(Marks, Parameters...),
                         void (*second)(MarkedLaunch, Parameters...), const Arguments&... arguments) {
  const Launch& launch = items.launch();
  // Even a small launch loads both kernels, so that a program's warm-up covers them.
  const unsigned firstThreads = limitsOf(first).threads;
  const KernelLimits replay = limitsOf(second);
  if (!items.areDeferrable() || items.threadsOfBlock() > firstThreads || replay.residentBlocks == 0)
    return false;

  const unsigned vectorCount = static_cast<unsigned>((items.count() + kItemsPerVector - 1) / kItemsPerVector);
  Scratch scratch(launch.stream, replay.device, kFlagWords * sizeof(unsigned) + vectorCount * sizeof(uint4),
                  items.inGraphs);
  CrowdingReport report = {};
  if (!scratch || !scratch.admits(items, reinterpret_cast<const void*>(first), report)) return false;
#ifdef APPROXCC_LAUNCH_HOOKS_H
  const launches::Scope asOneLaunch(launch.stream);
#endif
  const Marks marks{scratch.words(), scratch.ticket()};
  if (!scratch.prepare() ||
      !tryLaunch(first, launch.grid, launch.block, 0, launch.stream, marks, arguments...))
    return false;
  const unsigned blocks = vectorCount < replay.residentBlocks ? vectorCount : replay.residentBlocks;
  // Should this fail, the program finds the error where it would find the original launch's.
  second<<<blocks, replay.threads, 0, launch.stream>>>(
      MarkedLaunch{marks, vectorCount, launch.grid, launch.block, report}, arguments...);
  if (cudaPeekAtLastError() == cudaSuccess) scratch.noteReplayed();
  return true;
}

template <class... Parameters, class... Arguments>
static bool launch(const Items& items, void (*original)(Parameters...), void (*first)(Marks, Parameters...),
                   void (*second)(MarkedLaunch, Parameters...), const Arguments&... arguments) {
  return !deferred::isSettled(items, first) && items.original.isPlain(original) &&
         deferred::launchPasses(items, first, second, arguments...);
}

} // namespace deferred
} // namespace approxcc

#endif
