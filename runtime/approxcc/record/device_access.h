// The recorder's memory on a GPU.
#ifndef APPROXCC_RECORD_DEVICE_ACCESS_H
#define APPROXCC_RECORD_DEVICE_ACCESS_H

#include "../registry/registry.h"
#include "../run_folder.h"
#include "output.h"

#pragma GCC visibility push(hidden)
namespace approxcc {
namespace recording {

inline bool succeeds(cudaError_t result, const char* action) {
  if (result != cudaSuccess)
    writeText(kProblemPrefix,
              std::string("the recorder could not ") + action + ": " + cudaGetErrorString(result));
  return result == cudaSuccess;
}

inline Arena* createArena(int device, const Geometry& geometry, cudaStream_t stream) {
  const std::size_t size = sizeof(Arena) + geometry.offsetOf(geometry.tapeCount, 0) * sizeof(Word);
  const char* action = "get its memory, and keeps few calls; try a smaller APPROXCC_PROFILE_MB";
  void* memory = nullptr;
  const bool isReady =
      succeeds(registry::Registry::instance().allocate(memory, size, device, stream), action) &&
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
