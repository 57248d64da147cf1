// What a rewritten launch needs on the host: its configuration, and whether other kernels may take its place.
#ifndef APPROXCC_LAUNCH_H
#define APPROXCC_LAUNCH_H

#include "internal_calls.h"

// approxcc defines APPROXCC_STANDS_ASIDE for an old target that makes the original launches, while the other targets of
// its compile rewrite them. It then defines APPROXCC_SOME_STAND_ASIDE for all.
#if defined(__CUDA_ARCH__) && !defined(APPROXCC_STANDS_ASIDE)
#define APPROXCC_FILLS_KERNELS
#endif

// Where `<<<>>>` keeps a configuration while the arguments are evaluated. Only nvcc's stubs declare this half.
extern "C" cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* sharedMemory,
                                                  void* stream);

#ifdef APPROXCC_SOME_STAND_ASIDE
namespace approxcc {
/// Never launched. Its limit tells the host which of this file's targets the device runs.
#ifdef APPROXCC_STANDS_ASIDE
static __global__ void __launch_bounds__(32) witness() {}
#else
static __global__ void __launch_bounds__(128) witness() {}
#endif
} // namespace approxcc
#endif

#pragma GCC visibility push(hidden)
namespace approxcc {

/// Clears the error that a failed call left. Only for use when the program had none pending.
inline bool succeeded(cudaError_t result) {
  if (result != cudaSuccess) cudaGetLastError();
  return result == cudaSuccess;
}

/// Also true if CUDA cannot tell.
inline bool isCaptured(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  return !succeeded(cudaStreamIsCapturing(stream, &status)) || status != cudaStreamCaptureStatusNone;
}

/// What one kernel allows on one device. All zero if the device has no code for it.
struct KernelLimits {
  /// The most dynamic shared memory with which so many blocks fit on a multiprocessor.
  size_t sharedBytesFor(long long blocks) const {
    const long long left = multiprocessorSharedBytes / blocks - ownSharedBytes;
    return static_cast<size_t>(left > 0 ? left : 0);
  }

  const void* kernel;
  int device;
  unsigned threads;
  /// How many of its largest blocks the device runs at once.
  unsigned residentBlocks;
  int multiprocessors, multiprocessorSharedBytes;
  /// A block's static shared memory, and what CUDA keeps for itself.
  int ownSharedBytes;
  /// The compute capability that the kernel's code was written for, such as 90.
  int target;
};

inline KernelLimits measureLimits(const void* kernel, int device) {
  const InternalCallScope internalCalls;
  cudaFuncAttributes attributes;
  int blocks = 0, multiprocessors = 0, shared = 0, reserved = 0;
  if (!succeeded(cudaFuncGetAttributes(&attributes, kernel)) ||
      !succeeded(
          cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, attributes.maxThreadsPerBlock, 0)) ||
      !succeeded(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device)) ||
      !succeeded(cudaDeviceGetAttribute(&shared, cudaDevAttrMaxSharedMemoryPerMultiprocessor, device)) ||
      !succeeded(cudaDeviceGetAttribute(&reserved, cudaDevAttrReservedSharedMemoryPerBlock, device)))
    return KernelLimits{};
  return {kernel,
          device,
          static_cast<unsigned>(attributes.maxThreadsPerBlock),
          static_cast<unsigned>(blocks * multiprocessors),
          multiprocessors,
          shared,
          static_cast<int>(attributes.sharedSizeBytes) + reserved,
          attributes.ptxVersion};
}

/// On the current device. Each host thread remembers the latest answers, which takes no lock.
template <class... Parameters> KernelLimits limitsOf(void (*function)(Parameters...)) {
  constexpr unsigned kRemembered = 16;
  static thread_local KernelLimits known[kRemembered];
  static thread_local unsigned oldest;
  const void* const kernel = reinterpret_cast<const void*>(function);
  int device = 0;
  if (!succeeded(cudaGetDevice(&device))) return KernelLimits{};
  for (const KernelLimits& limits : known)
    if (limits.kernel == kernel && limits.device == device) return limits;
  return known[oldest++ % kRemembered] = measureLimits(kernel, device);
}

struct Launch {
  dim3 grid, block;
  size_t sharedMemory;
  /// Never 0, whose meaning depends on how a file was compiled.
  cudaStream_t stream;

  /// Whether the device takes a grid and a block of this shape.
  bool hasValidShape() const {
    return grid.x - 1 < 0x7fffffffu && grid.y - 1 < 65535 && grid.z - 1 < 65535 && block.x - 1 < 1024 &&
           block.y - 1 < 1024 && block.z - 1 < 64;
  }

  /// Whether no error is pending and `kernel` accepts this launch. If not, only the original launch leaves
  /// cudaGetLastError as the program expects it.
  template <class... Parameters> bool isPlain(void (*kernel)(Parameters...)) const {
    if (cudaPeekAtLastError() != cudaSuccess || !hasValidShape() ||
        block.x * block.y * block.z > limitsOf(kernel).threads)
      return false;
    cudaFuncAttributes attributes;
    return sharedMemory == 0 ||
           (succeeded(cudaFuncGetAttributes(&attributes, reinterpret_cast<const void*>(kernel))) &&
            sharedMemory <= static_cast<size_t>(attributes.maxDynamicSharedSizeBytes));
  }
};

/// Takes the place of `<<<>>>`, with the same conversions.
inline void configure(dim3 grid, dim3 block, size_t sharedMemory = 0, cudaStream_t stream = nullptr) {
  __cudaPushCallConfiguration(grid, block, sharedMemory, stream);
}

/// Static, like its callers, because files may differ in their default stream.
__attribute__((unused)) static cudaStream_t namedStream(cudaStream_t stream) {
#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
  return stream == nullptr ? cudaStreamPerThread : stream;
#else
  return stream == nullptr ? cudaStreamLegacy : stream;
#endif
}

/// Takes back what `configure` was given.
__attribute__((unused)) static Launch configuredLaunch() {
  Launch launch{};
  __cudaPopCallConfiguration(&launch.grid, &launch.block, &launch.sharedMemory,
                             static_cast<void*>(&launch.stream));
  launch.stream = namedStream(launch.stream);
  return launch;
}

/// Code in another file may look for the user's kernel in a captured graph, and change its arguments. approxcc defines
/// the macro where it knows that none does.
__attribute__((unused)) static bool mayBeRewritten(const Launch& launch) {
#ifdef APPROXCC_SOME_STAND_ASIDE
  if (cudaPeekAtLastError() != cudaSuccess || limitsOf(witness).threads < 128) return false;
#endif
#ifdef APPROXCC_HAS_FIXED_GRAPHS
  static_cast<void>(launch);
  return true;
#else
  return cudaPeekAtLastError() == cudaSuccess && !::approxcc::isCaptured(launch.stream);
#endif
}

/// Only for decltype: a parameter's type without `__restrict__`, which g++ would keep in a template.
template <class Type> Type passed(Type);

/// False, with the error cleared, if the kernel did not start.
template <class... Parameters, class... Arguments>
bool tryLaunch(void (*kernel)(Parameters...), dim3 grid, dim3 block, size_t sharedMemory, cudaStream_t stream,
               const Arguments&... arguments) {
  kernel<<<grid, block, sharedMemory, stream>>>(arguments...);
  return cudaGetLastError() == cudaSuccess;
}

/// For a kernel that may take more than 48 KB. A reset of the device forgets that it may, so this asks each time.
template <class... Parameters, class... Arguments>
bool tryLargeLaunch(void (*kernel)(Parameters...), const Launch& launch, const Arguments&... arguments) {
  const int most = static_cast<int>(limitsOf(kernel).sharedBytesFor(1));
  const auto allow = [&] {
    const InternalCallScope internalCalls;
    return succeeded(cudaFuncSetAttribute(reinterpret_cast<const void*>(kernel),
                                          cudaFuncAttributeMaxDynamicSharedMemorySize, most));
  };
  return (launch.sharedMemory == 0 || allow()) &&
         ::approxcc::tryLaunch(kernel, launch.grid, launch.block, launch.sharedMemory, launch.stream,
                               arguments...);
}

} // namespace approxcc
#pragma GCC visibility pop

#endif
