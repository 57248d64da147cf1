// Launches, occupancy, and the attributes of kernels.
#include "api/hardware.h"
#include "api/modules.h"
#include "api/stream.h"
#include "machine/launch.h"
#include "machine/memory.h"
#include "support/settings.h"

#include <algorithm>
#include <cstring>
#include <fstream>

namespace simulator {
namespace {

struct Configuration {
  dim3 grid, block;
  size_t sharedBytes;
  cudaStream_t stream;
};

/// A launch's arguments may launch kernels of their own. An array, since it must outlast the thread's destructors.
thread_local Configuration configurations[16];
thread_local std::size_t configurationCount = 0;

Word warpsThatFit(const Kernel& kernel) {
  return kMultiprocessorRegisters / kSchedulers / (roundUp(std::max(kernel.registers, 1), 8) * kLanes) *
         kSchedulers;
}

Word mostThreads(const Kernel& kernel) {
  const Word bound = kernel.function->definition->maxThreads;
  return std::min({kMostBlockThreads, warpsThatFit(kernel) * kLanes, bound != 0 ? bound : kMostBlockThreads});
}

Word blocksThatFit(const Kernel& kernel, Word threads, Word sharedBytes) {
  if (threads > mostThreads(kernel) || sharedBytes > kernel.mostDynamicSharedBytes) return 0;
  const Word warps = roundUp(threads, kLanes) / kLanes;
  const Word shared = roundUp(kernel.staticSharedBytes + sharedBytes + kReservedSharedBytes, 128);
  return std::min({kMultiprocessorBlocks, kMultiprocessorThreads / kLanes / warps,
                   warpsThatFit(kernel) / warps, kMultiprocessorSharedBytes / shared});
}

void checkShape(const Kernel& kernel, const Launch& launch) {
  const Extent &grid = launch.grid, &block = launch.block;
  const Definition& definition = *kernel.function->definition;
  require(block.volume() >= 1 && std::max({block.x, block.y, block.volume()}) <= kMostBlockThreads &&
              block.z <= kMostBlockDepth,
          cudaErrorInvalidConfiguration, "a block of " + block.text());
  require(grid.volume() >= 1 && grid.x <= kMostGridWidth && std::max(grid.y, grid.z) <= kMostGridHeight,
          cudaErrorInvalidConfiguration, "a grid of " + grid.text());
  requireValue(definition.maxThreads == 0 || block.volume() <= definition.maxThreads,
               "the block exceeds __launch_bounds__");
  requireValue(definition.requiredThreads == 0 || block.volume() == definition.requiredThreads,
               "the block is not the required one");
  requireValue(launch.dynamicSharedBytes <= kernel.mostDynamicSharedBytes, "too much shared memory");
  require(block.volume() <= mostThreads(kernel), cudaErrorLaunchOutOfResources,
          "too many registers for this block");
}

double millisecondsOf(const Effort& effort) {
  const double busy = static_cast<double>(effort.cycles) / (kSchedulers * settings().multiprocessors);
  const double cycles = std::max(busy, kLoneWarpSlowdown * effort.longestWarpCycles);
  return kLaunchMilliseconds +
         std::max(cycles / kCyclesPerMillisecond, effort.uncachedBytes / kDeviceBytesPerMillisecond);
}

/// After each kernel, since a reset forgets the program, and a process may end in any way.
void appendCoverage(const Program& program) {
  std::ofstream file(settings().coverageFile, std::ios::app);
  for (const std::string& line : program.linesThatRan())
    if (lasting<std::set<std::string>>().insert(line).second) file << line + "\n" << std::flush;
  if (!file) report("cannot write to " + settings().coverageFile);
}

double run(Launch launch, bool isCooperative) {
  constexpr Word kWorkspaceBytes = 64;
  const std::string name(launch.kernel->definition->name);
  launch.number = nextIdentity();
  Allocation* workspace = nullptr;
  if (isCooperative) {
    workspace = &memory().allocate(kWorkspaceBytes, Allocation::Kind::Variable, launch.program->device);
    std::memset(workspace->data, 0, workspace->size);
    launch.gridWorkspace = workspace->address;
  }
  Effort effort;
  try {
    effort = runKernel(launch);
  } catch (const Failure& failure) {
    fail(failure.code, failure.what() + ("\n  in kernel " + name));
  }
  if (workspace) memory().release(*workspace);
  if (!settings().coverageFile.empty()) appendCoverage(*launch.program);
  if (settings().traces)
    report("kernel " + name + " device=" + std::to_string(launch.program->device) +
           " grid=" + launch.grid.text() + " block=" + launch.block.text() + " instructions=" +
           std::to_string(effort.instructions) + " tensor=" + std::to_string(effort.tensorInstructions));
  return millisecondsOf(effort);
}

void launchOn(const Configuration& at, const void* stub, void** arguments, bool isCooperative = false) {
  Stream& stream = streamOf(at.stream);
  require(stream.device == thisThread().device, cudaErrorInvalidResourceHandle,
          "the stream is of another device");
  enqueue(stream, cudaGraphNodeTypeKernel,
          prepareLaunch(stub, at.grid, at.block, arguments, at.sharedBytes, isCooperative));
  if (settings().launchesBlock) checkHealth(stream.device);
}

} // namespace

Work prepareLaunch(const void* stub, dim3 grid, dim3 block, void** arguments, Word sharedBytes,
                   bool isCooperative) {
  const Kernel& kernel = kernelOf(stub);
  Launch launch{
      kernel.program, kernel.function, {grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, sharedBytes};
  checkShape(kernel, launch);
  launch.residentBlocks =
      blocksThatFit(kernel, launch.block.volume(), sharedBytes) * settings().multiprocessors;
  require(!isCooperative || launch.grid.volume() <= launch.residentBlocks, cudaErrorCooperativeLaunchTooLarge,
          "the blocks cannot all run at once");
  for (const Slot& slot : kernel.function->parameters) {
    launch.arguments.resize(slot.offset + slot.size);
    std::memcpy(launch.arguments.data() + slot.offset, given(arguments++), slot.size);
  }
  return [=] { return run(launch, isCooperative); };
}

} // namespace simulator

using namespace simulator;

extern "C" {

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes, cudaStream_t stream) {
  if (configurationCount == std::size(configurations)) return thisThread().lastError = cudaErrorNotSupported;
  configurations[configurationCount++] = {grid, block, sharedBytes, stream};
  return cudaSuccess;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* sharedBytes, void* stream) {
  if (configurationCount == 0) return thisThread().lastError = cudaErrorMissingConfiguration;
  const Configuration& last = configurations[--configurationCount];
  *grid = last.grid;
  *block = last.block;
  *sharedBytes = last.sharedBytes;
  *static_cast<cudaStream_t*>(stream) = last.stream;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments,
                               size_t sharedBytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, sharedBytes, stream);
}

} // extern "C"

cudaError_t cudaLaunchKernel(const void* stub, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                             cudaStream_t stream) {
  return enterContext([&] { launchOn({grid, block, sharedBytes, stream}, stub, arguments); });
}

cudaError_t cudaLaunchCooperativeKernel(const void* stub, dim3 grid, dim3 block, void** arguments,
                                        size_t sharedBytes, cudaStream_t stream) {
  return enterContext([&] { launchOn({grid, block, sharedBytes, stream}, stub, arguments, true); });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* stub, void** arguments) {
  return enterContext([&] {
    bool isCooperative = false;
    for (unsigned i = 0; i < given(config).numAttrs; ++i)
      isCooperative |=
          config->attrs[i].id == cudaLaunchAttributeCooperative && config->attrs[i].val.cooperative != 0;
    launchOn({config->gridDim, config->blockDim, config->dynamicSmemBytes, config->stream}, stub, arguments,
             isCooperative);
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* stub) {
  return enterContext([&] {
    const Kernel& kernel = kernelOf(stub);
    given(attributes) = {.sharedSizeBytes = kernel.staticSharedBytes,
                         .localSizeBytes = kernel.function->frameBytes,
                         .maxThreadsPerBlock = static_cast<int>(mostThreads(kernel)),
                         .numRegs = kernel.registers,
                         .ptxVersion = kernel.program->binary.architecture,
                         .binaryVersion = 90,
                         .maxDynamicSharedSizeBytes = static_cast<int>(kernel.mostDynamicSharedBytes),
                         .preferredShmemCarveout = cudaSharedmemCarveoutDefault};
  });
}

cudaError_t cudaFuncSetAttribute(const void* stub, cudaFuncAttribute attribute, int value) {
  return enterContext([&] {
    Kernel& kernel = kernelOf(stub);
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return;
    requireValue(value >= 0 && kernel.staticSharedBytes + value <= kMostSharedBytes,
                 "too much shared memory");
    kernel.mostDynamicSharedBytes = value;
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* stub, cudaFuncCache) {
  return enterContext([&] { kernelOf(stub); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* stub, int threads,
                                                          size_t sharedBytes) {
  return enterContext([&] {
    requireValue(threads > 0, "an empty block");
    given(blocks) = static_cast<int>(blocksThatFit(kernelOf(stub), threads, sharedBytes));
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* stub, int threads,
                                                                   size_t sharedBytes, unsigned) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, stub, threads, sharedBytes);
}
