#include "api/hardware.h"
#include "api/modules.h"
#include "api/stream.h"
#include "machine/memory.h"

#include <cstring>

namespace simulator {
namespace {

/// One side of a copy: rows of bytes, `pitch` apart.
struct Side {
  Side(const void* pointer, Word pitch) : address(addressOf(pointer)), pitch(pitch) {}

  bool isOnDevice() const { return Memory::isDeviceAddress(address); }
  bool isPageable() const { return !isOnDevice() && !memory().find(address); }
  Word span(Word width, Word height) const { return (pitch * (height - 1)) + width; }

  void check(Word width, Word height) const {
    const Allocation* allocation = memory().find(address);
    requireValue(address != 0 && width <= pitch, "a null pointer, or rows that overlap");
    requireValue(isPageable() || (allocation && allocation->holds(address, span(width, height))),
                 "the range is not inside one allocation");
    requireValue(!allocation || allocation->data || allocation->kind == Allocation::Kind::Pooled,
                 "the memory was freed");
  }

  std::byte* data(Word width, Word height) const {
    if (!isOnDevice()) return static_cast<std::byte*>(pointerTo(address));
    const Allocation& allocation = memory().reach(address, span(width, height));
    return allocation.data + (address - allocation.address);
  }

  Word address, pitch;
};

enum class Call : std::uint8_t { Blocking, Async };

void copy(Side to, Side from, Word width, Word height, cudaMemcpyKind kind, Stream& stream, Call call) {
  if (call == Call::Blocking) checkImplicitCapture(stream);
  if (width == 0 || height == 0) return;
  to.check(width, height);
  from.check(width, height);
  const bool saysToDevice = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
  const bool saysFromDevice = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
  requireValue(!(saysToDevice && to.isPageable()) && !(saysFromDevice && from.isPageable()),
               "the wrong direction");
  const bool isWithinDevice = to.isOnDevice() && from.isOnDevice();
  const bool waits = call == Call::Blocking ? !isWithinDevice : to.isPageable() && !stream.capture;
  // The driver reads pageable memory before the call returns, but a graph reads it at each launch.
  std::shared_ptr<std::vector<std::byte>> staged;
  if (from.isPageable() && !waits && !stream.capture) {
    const std::byte* const begin = from.data(width, height);
    staged = std::make_shared<std::vector<std::byte>>(begin, begin + from.span(width, height));
  }
  enqueue(stream, cudaGraphNodeTypeMemcpy, [=] {
    const std::byte* const source = staged ? staged->data() : from.data(width, height);
    std::byte* const destination = to.data(width, height);
    for (Word row = 0; row < height; ++row)
      std::memmove(destination + (row * to.pitch), source + (row * from.pitch), width);
    return kLaunchMilliseconds +
           (width * height / (isWithinDevice ? kDeviceBytesPerMillisecond / 2 : kHostBytesPerMillisecond));
  });
  if (waits) synchronize(stream);
}

void copy(void* to, const void* from, Word size, cudaMemcpyKind kind, cudaStream_t stream, Call call) {
  copy({to, size}, {from, size}, size, 1, kind, streamOf(stream), call);
}

void fill(Side to, int value, Word width, Word height, cudaStream_t stream) {
  if (width == 0 || height == 0) return;
  to.check(width, height);
  requireValue(!to.isPageable(), "not device memory");
  enqueue(streamOf(stream), cudaGraphNodeTypeMemset, [=] {
    for (Word row = 0; row < height; ++row)
      std::memset(to.data(width, height) + (row * to.pitch), value, width);
    return kLaunchMilliseconds + (width * height / kDeviceBytesPerMillisecond);
  });
}

void* inside(const void* shadow, Word offset) { return pointerTo(variableOf(shadow).address + offset); }

} // namespace
} // namespace simulator

using namespace simulator;

/// For a stand-in of another library, which computes on device memory in a host function. A bad range is a fault.
extern "C" void* simulatorHostPointer(const void* pointer, size_t size) {
  return Side(pointer, size).data(size, 1);
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t size, cudaMemcpyKind kind) {
  return enterContext([&] { copy(to, from, size, kind, nullptr, Call::Blocking); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return enterContext([&] { copy(to, from, size, kind, stream, Call::Async); });
}

cudaError_t cudaMemcpyPeer(void* to, int, const void* from, int source, size_t size) {
  return enterContext([&] {
    completeAllOn(source);
    copy(to, from, size, cudaMemcpyDeviceToDevice, nullptr, Call::Blocking);
    synchronize(streamOf(nullptr));
  });
}

cudaError_t cudaMemcpyPeerAsync(void* to, int, const void* from, int, size_t size, cudaStream_t stream) {
  return cudaMemcpyAsync(to, from, size, cudaMemcpyDeviceToDevice, stream);
}

cudaError_t cudaMemcpy2D(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width,
                         size_t height, cudaMemcpyKind kind) {
  return enterContext([&] {
    copy({to, toPitch}, {from, fromPitch}, width, height, kind, streamOf(nullptr), Call::Blocking);
  });
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return enterContext(
      [&] { copy({to, toPitch}, {from, fromPitch}, width, height, kind, streamOf(stream), Call::Async); });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t size, size_t offset,
                               cudaMemcpyKind kind) {
  return enterContext([&] { copy(inside(symbol, offset), from, size, kind, nullptr, Call::Blocking); });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t size, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
  return enterContext([&] { copy(inside(symbol, offset), from, size, kind, stream, Call::Async); });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t size, size_t offset,
                                 cudaMemcpyKind kind) {
  return enterContext([&] { copy(to, inside(symbol, offset), size, kind, nullptr, Call::Blocking); });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t size, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return enterContext([&] { copy(to, inside(symbol, offset), size, kind, stream, Call::Async); });
}

cudaError_t cudaMemset(void* to, int value, size_t size) {
  return enterContext([&] { fill({to, size}, value, size, 1, nullptr); });
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t size, cudaStream_t stream) {
  return enterContext([&] { fill({to, size}, value, size, 1, stream); });
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return enterContext([&] { fill({to, pitch}, value, width, height, nullptr); });
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  return enterContext([&] { fill({to, pitch}, value, width, height, stream); });
}
