#include "api/stream.h"
#include "machine/memory.h"
#include "machine/numbers.h"
#include "support/settings.h"

#include <algorithm>
#include <cstring>

struct CUmemPoolHandle_st {
  int device;
  bool isDefault;
  std::map<cudaMemPoolAttr, simulator::Word> attributes;
};

namespace simulator {
namespace {

using Kind = Allocation::Kind;
using Pools = Handles<CUmemPoolHandle_st>;

void allocate(void** pointer, Word size, Kind kind) {
  checkUnsafeCall();
  given(pointer) = nullptr;
  if (size != 0) *pointer = pointerTo(memory().allocate(size, kind, thisThread().device).address);
}

Allocation& allocationAt(const void* pointer) {
  Allocation* allocation = memory().find(addressOf(pointer));
  requireValue(allocation && allocation->address == addressOf(pointer) && allocation->kind != Kind::Variable,
               "not the start of an allocation");
  return *allocation;
}

/// Waits for the device, unless the memory is from a pool.
void release(void* pointer, std::initializer_list<Kind> kinds) {
  checkUnsafeCall();
  if (!pointer) return;
  Allocation& allocation = allocationAt(pointer);
  requireValue(std::ranges::count(kinds, allocation.kind) != 0, "memory of another kind");
  const int device = allocation.device;
  if (allocation.kind != Kind::Pooled || !allocation.data) completeAllOn(device);
  requireValue(allocation.data != nullptr, "the memory was already freed");
  memory().release(allocation);
  checkHealth(device);
}

void allocateInOrder(void** pointer, Word size, int device, Stream& stream) {
  given(pointer) = nullptr;
  if (!stream.capture) checkUnsafeCall();
  if (size == 0) return;
  Allocation& allocation = memory().reserve(size, Kind::Pooled, device);
  enqueue(stream, cudaGraphNodeTypeMemAlloc, [&allocation] {
    memory().commit(allocation);
    return 0.0;
  });
  if (stream.capture) stream.capture->graph->allocations.push_back(allocation.address);
  allocation.isOfGraph = stream.capture != nullptr;
  *pointer = pointerTo(allocation.address);
}

void releaseInOrder(void* pointer, Stream& stream) {
  if (!pointer) return;
  Allocation& allocation = allocationAt(pointer);
  requireValue(!allocation.isOnHost(), "host memory");
  if (!stream.capture) checkUnsafeCall();
  requireValue(!stream.capture || allocation.isOfGraph, "a capture can free only what a capture allocated");
  enqueue(stream, cudaGraphNodeTypeMemFree, [&allocation] {
    require(allocation.data != nullptr, cudaErrorIllegalAddress,
            "cudaFreeAsync of memory that is not allocated");
    memory().release(allocation);
    return 0.0;
  });
  if (stream.capture) stream.capture->graph->releases.push_back(allocation.address);
}

cudaMemPool_t defaultPool(int device) {
  for (const auto& entry : Pools::all())
    if (entry.first->isDefault && entry.first->device == device) return entry.first;
  return Pools::add({deviceNumbered(device).number, true});
}

/// The policies are ints, and the sizes have 64 bits.
std::size_t sizeOf(cudaMemPoolAttr attribute) {
  return attribute < cudaMemPoolAttrReleaseThreshold ? sizeof(int) : sizeof(Word);
}

} // namespace
} // namespace simulator

using namespace simulator;

cudaError_t cudaMalloc(void** pointer, size_t size) {
  return enterContext([&] { allocate(pointer, size, Kind::Device); });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return enterContext(
      [&] { allocate(pointer, (given(pitch) = roundUp(width, 512)) * height, Kind::Device); });
}

cudaError_t cudaMallocManaged(void** pointer, size_t size, unsigned) {
  return enterContext([&] { allocate(pointer, size, Kind::Managed); });
}

cudaError_t cudaMallocHost(void** pointer, size_t size) {
  return enterContext([&] { allocate(pointer, size, Kind::Pinned); });
}

cudaError_t cudaHostAlloc(void** pointer, size_t size, unsigned) {
  return enterContext([&] { allocate(pointer, size, Kind::Pinned); });
}

cudaError_t cudaHostRegister(void* pointer, size_t size, unsigned) {
  return enterContext([&] {
    checkUnsafeCall();
    requireValue(pointer && !memory().find(addressOf(pointer)), "null, or already known to CUDA");
    memory().adopt(pointer, size, thisThread().device);
  });
}

cudaError_t cudaFree(void* pointer) {
  return enterContext([&] { release(pointer, {Kind::Device, Kind::Pooled, Kind::Managed}); });
}

cudaError_t cudaFreeHost(void* pointer) {
  return enterContext([&] { release(pointer, {Kind::Pinned}); });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return enterContext([&] { release(pointer, {Kind::Registered}); });
}

cudaError_t cudaHostGetDevicePointer(void** onDevice, void* onHost, unsigned) {
  return enterContext([&] {
    const Allocation* allocation = memory().find(addressOf(onHost));
    requireValue(allocation && allocation->isOnHost(), "not pinned memory");
    given(onDevice) = onHost;
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return enterContext([&] {
    const Allocation* allocation = memory().find(addressOf(pointer));
    void* const same = const_cast<void*>(pointer);
    if (!allocation)
      given(attributes) = {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr, same};
    else if (!allocation->isOnHost())
      given(attributes) = {cudaMemoryTypeDevice, allocation->device, same, nullptr};
    else
      given(attributes) = {allocation->kind == Kind::Managed ? cudaMemoryTypeManaged : cudaMemoryTypeHost,
                           allocation->device, same, same};
  });
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return enterContext([&] {
    if (free) *free = memory().freeBytes(thisThread().device);
    if (total) *total = settings().memoryBytes;
  });
}

cudaError_t cudaMallocAsync(void** pointer, size_t size, cudaStream_t stream) {
  return enterContext([&] { allocateInOrder(pointer, size, streamOf(stream).device, streamOf(stream)); });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t size, cudaMemPool_t pool, cudaStream_t stream) {
  return enterContext([&] { allocateInOrder(pointer, size, Pools::at(pool).device, streamOf(stream)); });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return enterContext([&] { releaseInOrder(pointer, streamOf(stream)); });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return enterContext([&] {
    checkUnsafeCall();
    requireValue(given(properties).allocType == cudaMemAllocationTypePinned &&
                     properties->location.type == cudaMemLocationTypeDevice,
                 "not a pool of device memory");
    given(pool) = Pools::add({deviceNumbered(properties->location.id).number, false});
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return enterContext([&] { Pools::remove(pool); });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return enter([&] { given(pool) = defaultPool(device); });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return cudaDeviceGetDefaultMemPool(pool, device);
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return enterContext([&] { std::memcpy(&Pools::at(pool).attributes[attribute], value, sizeOf(attribute)); });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return enterContext([&] {
    if (attribute > cudaMemPoolAttrReleaseThreshold) unsupported("pool attribute", std::to_string(attribute));
    std::memcpy(value, &Pools::at(pool).attributes[attribute], sizeOf(attribute));
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t) {
  return enterContext([&] { Pools::at(pool); });
}
