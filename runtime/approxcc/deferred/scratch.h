// Device memory for marks. A buffer serves one launch at a time, and is kept for the next, since freeing it would
// make the host wait. It takes no lock: a launch passes over the buffers that others are looking at.
#ifndef APPROXCC_DEFERRED_SCRATCH_H
#define APPROXCC_DEFERRED_SCRATCH_H

#include "item.h"
#include "items.h"

#pragma GCC visibility push(hidden)
namespace approxcc {
namespace deferred {

constexpr long long kDefaultScratchMegabytes = 256;
constexpr size_t kSmallestBuffer = 1 << 17;
constexpr unsigned kMostBuffers = 1024;
constexpr int kMostDevices = 64;
constexpr Identity kNoStream = ~0ull;

/// Only who has taken it may touch the other members.
struct Buffer {
  bool isTaken;
  /// Null in a vacant one.
  void* memory;
  size_t bytes;
  int device;
  Identity context, allocation;
  /// The stream of its last launch, and an event after that launch.
  Identity stream;
  cudaEvent_t done;
  /// That launch leaves no mark.
  bool isClean;
  unsigned launches;
  Crowding crowding;

  bool take() { return !__atomic_test_and_set(&isTaken, __ATOMIC_ACQUIRE); }
  void release() { __atomic_clear(&isTaken, __ATOMIC_RELEASE); }
};

/// Needs no constructor or destructor, so launches may come before main and after it.
struct Buffers {
  Buffer all[kMostBuffers];
  /// How many have ever been used.
  unsigned count;
  size_t bytesOnDevice[kMostDevices];

  static Buffers& instance() {
    static Buffers buffers;
    return buffers;
  }

  /// Takes the first that `suits`.
  template <class Test> Buffer* take(Test suits) {
    const unsigned used = __atomic_load_n(&count, __ATOMIC_RELAXED);
    for (Buffer* buffer = all; buffer < all + used; ++buffer) {
      if (!buffer->take()) continue;
      if (suits(*buffer)) return buffer;
      buffer->release();
    }
    return nullptr;
  }

  Buffer* takeVacant() {
    for (;;) {
      unsigned used = __atomic_load_n(&count, __ATOMIC_RELAXED);
      if (Buffer* vacant = take([](const Buffer& buffer) { return buffer.memory == nullptr; })) return vacant;
      if (used == kMostBuffers) return nullptr;
      __atomic_compare_exchange_n(&count, &used, used + 1, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    }
  }

  bool reserve(int device, size_t bytes) {
    static const long long kAskedFor = setting("APPROXCC_SCRATCH_MB");
    const size_t limit = static_cast<size_t>(kAskedFor >= 0 ? kAskedFor : kDefaultScratchMegabytes) << 20;
    if (__atomic_add_fetch(&bytesOnDevice[device], bytes, __ATOMIC_RELAXED) <= limit) return true;
    giveBack(device, bytes);
    return false;
  }

  void giveBack(int device, size_t bytes) {
    __atomic_sub_fetch(&bytesOnDevice[device], bytes, __ATOMIC_RELAXED);
  }

  /// Vacates the buffers that a cudaDeviceReset has freed.
  void forgetLost(int device, Identity context) {
    take([&](Buffer& buffer) {
      if (buffer.memory != nullptr && buffer.device == device && buffer.context != context &&
          identifyAllocation(buffer.memory) != buffer.allocation) {
        giveBack(device, buffer.bytes);
        buffer.memory = nullptr;
      }
      return false;
    });
  }

  Buffer* takeNew(int device, Identity context, size_t needed) {
    size_t bytes = kSmallestBuffer;
    // The flags come on top of a power of two.
    while (bytes + kFlagBytes < needed) bytes *= 2;
    bytes += kFlagBytes;
    forgetLost(device, context);
    if (device >= kMostDevices || !reserve(device, bytes)) return nullptr;
    Buffer* const buffer = takeVacant();
    void* memory = nullptr;
    if (buffer != nullptr && succeeded(cudaEventCreateWithFlags(&buffer->done, cudaEventDisableTiming))) {
      if (succeeded(cudaMalloc(&memory, bytes))) {
        buffer->memory = memory, buffer->bytes = bytes, buffer->device = device;
        buffer->context = context, buffer->allocation = identifyAllocation(memory), buffer->isClean = false;
        buffer->crowding = Crowding();
        return buffer;
      }
      succeeded(cudaEventDestroy(buffer->done));
    }
    if (buffer != nullptr) buffer->release();
    giveBack(device, bytes);
    return nullptr;
  }

  static constexpr size_t kFlagBytes = kFlagWords * sizeof(unsigned);
};

/// One launch's hold on a buffer. False if none can be had. No error may be pending, and it leaves none.
class Scratch {
public:
  Scratch(cudaStream_t stream, int device, size_t bytes, InGraphs inGraphs) : stream(stream), bytes(bytes) {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    Identity context = 0;
    if (!succeeded(cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph))) return;
    isCaptured = status != cudaStreamCaptureStatusNone;
    if (isCaptured ? status != cudaStreamCaptureStatusActive || inGraphs == InGraphs::Original
                   : !succeeded(cudaStreamGetId(stream, &streamId)))
      return;
    // This thread may have made no call yet that binds the device's context to it.
    if (!identifyContext(context) && !(succeeded(cudaSetDevice(device)) && identifyContext(context))) return;

    Buffers& buffers = Buffers::instance();
    const auto fits = [&](const Buffer& one) {
      return one.memory != nullptr && one.context == context && one.bytes >= bytes;
    };
    if (!isCaptured)
      buffer = buffers.take([&](const Buffer& one) { return fits(one) && one.stream == streamId; });
    if (buffer != nullptr) return;
    const InternalCallScope internalCalls;
    buffer =
        buffers.take([&](const Buffer& one) { return fits(one) && succeeded(cudaEventQuery(one.done)); });
    if (buffer == nullptr) buffer = buffers.takeNew(device, context, bytes);
    if (buffer != nullptr && isCaptured) giveToGraph();
  }

  ~Scratch() {
    if (buffer == nullptr || isCaptured) return;
    const bool hadError = cudaPeekAtLastError() != cudaSuccess;
    buffer->stream = streamId;
    // Without the event, nothing tells when the buffer is free again.
    if (cudaEventRecord(buffer->done, stream) != cudaSuccess && isInUse) buffer->context = 0;
    if (!hadError) cudaGetLastError();
    buffer->release();
  }

  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  explicit operator bool() const { return buffer != nullptr; }
  unsigned* words() const { return static_cast<unsigned*>(buffer->memory); }
  unsigned ticket() const { return 2 * buffer->launches + 1; }

  /// False if the original kernel should run, since its launches have lately been crowded.
  bool admits(const Items& items, const void* kernel, CrowdingReport& report) {
    return isCaptured || items.ifCrowded == IfCrowded::Deferred ||
           buffer->crowding.admits(kernel, items.relativeSize(), report);
  }

  /// Clears the marks, unless the last launch has. A graph clears them in every replay.
  bool prepare() {
    const bool isClean = buffer->isClean && !isCaptured;
    buffer->isClean = false;
    ++buffer->launches;
    return isInUse = isClean || succeeded(cudaMemsetAsync(buffer->memory, 0,
                                                          isCaptured ? bytes : buffer->bytes, stream));
  }

  /// For a launch that keeps something other than marks there.
  void* forOtherUse() {
    buffer->isClean = false;
    return buffer->memory;
  }

  void noteReplayed() { buffer->isClean = !isCaptured; }

private:
  /// It stays taken until the graph, and each executable made from it, is destroyed and has finished.
  void giveToGraph() {
    cudaUserObject_t holder = nullptr;
    const cudaHostFn_t release = [](void* held) { static_cast<Buffer*>(held)->release(); };
    buffer->stream = kNoStream;
    if (!succeeded(cudaUserObjectCreate(&holder, buffer, release, 1, cudaUserObjectNoDestructorSync))) {
      buffer->release();
      buffer = nullptr;
    } else if (!succeeded(cudaGraphRetainUserObject(graph, holder, 1, cudaGraphUserObjectMove))) {
      succeeded(cudaUserObjectRelease(holder, 1));
      buffer = nullptr;
    }
  }

  const cudaStream_t stream;
  const size_t bytes;
  Identity streamId = 0;
  cudaGraph_t graph = nullptr;
  bool isCaptured = false;
  bool isInUse = false;
  Buffer* buffer = nullptr;
};

} // namespace deferred
} // namespace approxcc
#pragma GCC visibility pop

#endif
