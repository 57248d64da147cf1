// The recorder's own CUDA calls, made so that the program notices none of them.
#ifndef APPROXCC_RECORD_DEVICE_ACCESS_H
#define APPROXCC_RECORD_DEVICE_ACCESS_H

#include "output.h"

#pragma GCC visibility push(hidden)
namespace approxcc {
namespace recording {

/// While it lives, this thread's calls disturb no stream capture, and they leave no error behind.
class Discretion {
public:
  Discretion() : hadError(cudaPeekAtLastError() != cudaSuccess) {
    cudaThreadExchangeStreamCaptureMode(&mode);
  }
  ~Discretion() {
    cudaThreadExchangeStreamCaptureMode(&mode);
    if (!hadError) cudaGetLastError();
  }
  Discretion(const Discretion&) = delete;
  Discretion& operator=(const Discretion&) = delete;

private:
  bool hadError;
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
};

inline bool succeeds(cudaError_t result, const char* action) {
  if (result != cudaSuccess)
    writeText(kProblemPrefix,
              std::string("the recorder could not ") + action + ": " + cudaGetErrorString(result));
  return result == cudaSuccess;
}

/// Through the runtime, since the program need not link the driver.
template <class Function> Function* driverFunction(const char* name) {
  void* address = nullptr;
#if CUDART_VERSION >= 12050
  cudaGetDriverEntryPointByVersion(name, &address, 12000, cudaEnableDefault);
#else
  cudaGetDriverEntryPoint(name, &address, cudaEnableDefault);
#endif
  return reinterpret_cast<Function*>(address);
}

/// The identity of this thread's context, which is new after a cudaDeviceReset. False if it has none yet.
inline bool currentContext(Word& identity) {
  static auto* const getId = driverFunction<int(void*, Word*)>("cuCtxGetId");
  return getId != nullptr && getId(nullptr, &identity) == 0;
}

inline bool isInUse(int device) {
  static auto* const getState = driverFunction<int(int, unsigned*, int*)>("cuDevicePrimaryCtxGetState");
  unsigned flags = 0;
  int isActive = 0;
  return getState != nullptr && getState(device, &flags, &isActive) == 0 && isActive != 0;
}

/// From a memory pool, because that outlives a cudaDeviceReset, which may be in a file that approxcc never saw.
inline Arena* createArena(int device, const Geometry& geometry, cudaStream_t stream) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = device;
  const std::size_t size = sizeof(Arena) + geometry.offsetOf(geometry.tapeCount, 0) * sizeof(Word);
  const char* action = "get its memory, and keeps few calls; try a smaller APPROXCC_PROFILE_MB";
  cudaMemPool_t pool = nullptr;
  void* memory = nullptr;
  const bool isReady =
      succeeds(cudaMemPoolCreate(&pool, &properties), action) &&
      succeeds(cudaMallocFromPoolAsync(&memory, size, pool, stream), action) &&
      succeeds(cudaMemsetAsync(memory, 0, size, stream), action) &&
      succeeds(cudaMemcpyAsync(memory, &geometry, sizeof geometry, cudaMemcpyHostToDevice, stream), action);
  return isReady ? static_cast<Arena*>(memory) : nullptr;
}

inline bool fetch(void* destination, const void* source, std::size_t size) {
  return succeeds(cudaMemcpy(destination, source, size, cudaMemcpyDeviceToHost),
                  "read its calls from the GPU");
}

/// Appends the batches of an arena on the current device.
inline void fetchBatches(std::vector<Word>& words, const Arena* arena, const Geometry& geometry) {
  Arena header;
  if (!fetch(&header, arena, sizeof header)) return;
  if (header.overflowed != 0)
    writeText(kProblemPrefix,
              "the program ran more regions than the recorder has room for; some were left out");
  std::vector<Word> shard(geometry.shardWords);
  for (unsigned tape = 0; tape < geometry.tapeCount && header.keys[tape] != 0; ++tape) {
    for (unsigned i = 0; i < geometry.shardCount; ++i) {
      const Word* source = reinterpret_cast<const Word*>(arena + 1) + geometry.offsetOf(tape, i);
      if (!fetch(shard.data(), source, shard.size() * sizeof(Word))) return;
      appendBatch(words, header.keys[tape], shard.data(), geometry);
    }
  }
}

} // namespace recording
} // namespace approxcc
#pragma GCC visibility pop

#endif
