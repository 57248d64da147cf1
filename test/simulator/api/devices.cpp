// Devices, their properties, and their contexts as the driver shows them.
#include "api/hardware.h"
#include "api/modules.h"
#include "api/stream.h"
#include "machine/memory.h"
#include "support/settings.h"

namespace simulator {
namespace {

cudaDeviceProp propertiesOf(int device) {
  return {.name = "Simulator",
          .uuid = {{static_cast<char>(deviceNumbered(device).number + 1)}},
          .totalGlobalMem = settings().memoryBytes,
          .sharedMemPerBlock = kDefaultSharedBytes,
          .regsPerBlock = kMultiprocessorRegisters,
          .warpSize = kLanes,
          .maxThreadsPerBlock = kMostBlockThreads,
          .maxThreadsDim = {kMostBlockThreads, kMostBlockThreads, kMostBlockDepth},
          .maxGridSize = {kMostGridWidth, kMostGridHeight, kMostGridHeight},
          .totalConstMem = 64 << 10,
          .major = 9,
          .multiProcessorCount = settings().multiprocessors,
          .canMapHostMemory = 1,
          .concurrentKernels = 1,
          .pciBusID = device,
          .unifiedAddressing = 1,
          .memoryBusWidth = 5120,
          .l2CacheSize = 50 << 20,
          .maxThreadsPerMultiProcessor = kMultiprocessorThreads,
          .sharedMemPerMultiprocessor = kMultiprocessorSharedBytes,
          .regsPerMultiprocessor = kMultiprocessorRegisters,
          .managedMemory = 1,
          .cooperativeLaunch = 1,
          .sharedMemPerBlockOptin = kMostSharedBytes,
          .maxBlocksPerMultiProcessor = kMultiprocessorBlocks,
          .reservedSharedMemPerBlock = kReservedSharedBytes,
          .memoryPoolsSupported = 1};
}

Word attributeOf(const cudaDeviceProp& device, cudaDeviceAttr attribute) {
  switch (attribute) {
  case cudaDevAttrMaxThreadsPerBlock: return device.maxThreadsPerBlock;
  case cudaDevAttrMaxBlockDimX:
  case cudaDevAttrMaxBlockDimY:
  case cudaDevAttrMaxBlockDimZ: return device.maxThreadsDim[attribute - cudaDevAttrMaxBlockDimX];
  case cudaDevAttrMaxGridDimX:
  case cudaDevAttrMaxGridDimY:
  case cudaDevAttrMaxGridDimZ: return device.maxGridSize[attribute - cudaDevAttrMaxGridDimX];
  case cudaDevAttrMaxSharedMemoryPerBlock: return device.sharedMemPerBlock;
  case cudaDevAttrMaxSharedMemoryPerBlockOptin: return device.sharedMemPerBlockOptin;
  case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return device.sharedMemPerMultiprocessor;
  case cudaDevAttrReservedSharedMemoryPerBlock: return device.reservedSharedMemPerBlock;
  case cudaDevAttrTotalConstantMemory: return device.totalConstMem;
  case cudaDevAttrWarpSize: return device.warpSize;
  case cudaDevAttrMaxRegistersPerBlock: return device.regsPerBlock;
  case cudaDevAttrMaxRegistersPerMultiprocessor: return device.regsPerMultiprocessor;
  case cudaDevAttrMultiProcessorCount: return device.multiProcessorCount;
  case cudaDevAttrMaxThreadsPerMultiProcessor: return device.maxThreadsPerMultiProcessor;
  case cudaDevAttrMaxBlocksPerMultiprocessor: return device.maxBlocksPerMultiProcessor;
  case cudaDevAttrComputeCapabilityMajor: return device.major;
  case cudaDevAttrComputeCapabilityMinor: return device.minor;
  case cudaDevAttrL2CacheSize: return device.l2CacheSize;
  case cudaDevAttrGlobalMemoryBusWidth: return device.memoryBusWidth;
  case cudaDevAttrPciBusId: return device.pciBusID;
  case cudaDevAttrCanMapHostMemory: return device.canMapHostMemory;
  case cudaDevAttrConcurrentKernels: return device.concurrentKernels;
  case cudaDevAttrUnifiedAddressing: return device.unifiedAddressing;
  case cudaDevAttrManagedMemory: return device.managedMemory;
  case cudaDevAttrCooperativeLaunch: return device.cooperativeLaunch;
  case cudaDevAttrMemoryPoolsSupported: return device.memoryPoolsSupported;
  case cudaDevAttrClockRate: return static_cast<Word>(kCyclesPerMillisecond);
  case cudaDevAttrMemoryClockRate:
    return static_cast<Word>(kDeviceBytesPerMillisecond * 4 / device.memoryBusWidth);
  default: return 0; // Most of the others are features that the simulator lacks.
  }
}

/// The driver's codes for these errors are the runtime's, but it leaves the last error alone.
int enterDriver(Action body) {
  const cudaError_t lastError = thisThread().lastError;
  const cudaError_t result = enter(body);
  thisThread().lastError = lastError;
  return result;
}

Word currentContext() { return thisThread().hasContext ? currentDevice().context : 0; }

int cuCtxGetCurrent(void** context) {
  return enterDriver([&] { given(context) = pointerTo(currentContext()); });
}

int cuCtxGetId(void* context, Word* identity) {
  return enterDriver([&] {
    require(context || currentContext() != 0, cudaErrorDeviceUninitialized, "the thread has no context");
    given(identity) = context ? addressOf(context) : currentContext();
  });
}

int cuDevicePrimaryCtxGetState(int device, unsigned* flags, int* isActive) {
  return enterDriver([&] {
    given(flags) = 0;
    given(isActive) = deviceNumbered(device).context != 0;
  });
}

int cuMemGetAddressRange(Word* base, size_t* size, Word address) {
  return enterDriver([&] {
    require(currentContext() != 0, cudaErrorDeviceUninitialized, "the thread has no context");
    const Allocation* allocation = memory().find(address);
    require(allocation && (allocation->data || allocation->kind == Allocation::Kind::Pooled),
            cudaErrorSymbolNotFound, "not in an allocation");
    if (base) *base = allocation->address;
    if (size) *size = allocation->size;
  });
}

/// Knows only the buffer's identity, for which its address will do, since none is used twice.
int cuPointerGetAttributes(unsigned count, const int* attributes, void** results, Word address) {
  constexpr int kBufferIdentity = 7;
  return enterDriver([&] {
    const Allocation* allocation = memory().find(address);
    const bool exists = allocation && (allocation->data || allocation->kind == Allocation::Kind::Pooled);
    for (unsigned i = 0; i < count; ++i) {
      if (attributes[i] != kBufferIdentity) unsupported("pointer attribute", std::to_string(attributes[i]));
      *static_cast<Word*>(results[i]) = exists ? allocation->address : 0;
    }
  });
}

void* driverFunction(std::string_view name) {
  if (name == "cuCtxGetCurrent") return reinterpret_cast<void*>(cuCtxGetCurrent);
  if (name == "cuCtxGetId") return reinterpret_cast<void*>(cuCtxGetId);
  if (name == "cuDevicePrimaryCtxGetState") return reinterpret_cast<void*>(cuDevicePrimaryCtxGetState);
  if (name == "cuMemGetAddressRange") return reinterpret_cast<void*>(cuMemGetAddressRange);
  if (name == "cuPointerGetAttributes") return reinterpret_cast<void*>(cuPointerGetAttributes);
  unsupported("driver function", name);
}

} // namespace
} // namespace simulator

using namespace simulator;

cudaError_t cudaGetDeviceCount(int* count) {
  if (count) *count = 0;
  return enter([&] { given(count) = settings().devices; });
}

cudaError_t cudaGetDevice(int* device) {
  return enter([&] { given(device) = thisThread().device; });
}

cudaError_t cudaSetDevice(int device) {
  return enter([&] {
    thisThread().device = deviceNumbered(device).number;
    makeContext();
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return enter([&] { given(properties) = propertiesOf(device); });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return enter([&] { given(value) = static_cast<int>(attributeOf(propertiesOf(device), attribute)); });
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int, int) {
  return enter([&] { given(can) = 0; });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return enterContext([&] {
    if (least) *least = 0;
    if (greatest) *greatest = -5;
  });
}

// Hints and limits that mean nothing here.
cudaError_t cudaSetDeviceFlags(unsigned) {
  return enter([] {});
}
cudaError_t cudaDeviceSetLimit(cudaLimit, size_t) {
  return enterContext([] {});
}
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache) {
  return enterContext([] {});
}

cudaError_t cudaDeviceSynchronize() {
  return enterContext([] {
    for (const auto& entry : Handles<Stream>::all())
      if (entry.first->capture && entry.first->device == thisThread().device)
        failCapture(*entry.first->capture, cudaErrorStreamCaptureUnsupported,
                    "waiting for a device during a capture");
    completeAllOn(thisThread().device);
    checkHealth(thisThread().device);
  });
}

cudaError_t cudaDeviceReset() {
  return enter([] {
    const int device = thisThread().device;
    completeAllOn(device);
    destroyStreamsOf(device);
    destroyEventsOf(device);
    unloadModulesOf(device);
    memory().releaseAllOf(device);
    currentDevice() = {device};
    thisThread().lastError = cudaSuccess;
  });
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  if (version) *version = CUDART_VERSION;
  return version ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned, unsigned long long,
                                             cudaDriverEntryPointQueryResult* status) {
  return enter([&] {
    given(function) = driverFunction(name);
    if (status) *status = cudaDriverEntryPointSuccess;
  });
}
