#include "machine/access.h"

#include "machine/block.h"
#include "machine/memory.h"
#include "support/failure.h"

namespace simulator {
namespace {

/// The cost model takes smaller allocations to stay in a cache.
constexpr Word kCachedBytes = 256 << 10;
constexpr const char* kSpaceNames[] = {"global", "shared", "local", "parameter"};

} // namespace

void Access::moveToGlobal(Word address, Word size) {
  const Allocation& allocation = memory().reach(address, size);
  if (!allocation.isOnHost() && allocation.device != warp.block.launch.program->device)
    fail(cudaErrorIllegalAddress,
         hex(address) + " is on another device, number " + std::to_string(allocation.device));
  if (allocation.size > kCachedBytes && length == 0)
    warp.block.effort.uncachedBytes += size * std::popcount(warp.active);
  begin = allocation.address;
  length = allocation.size;
  data = allocation.data;
}

void Access::moveToShared(Word address) {
  const Program& program = *warp.block.launch.program;
  Word range = static_cast<std::uint32_t>(address) >> kSharedRangeBits;
  if (range >= program.sharedVariableCount()) range = 0;
  std::vector<std::byte>& bytes = warp.block.sharedMemory(range);
  begin = toGeneric(program.sharedVariable(range).address, Space::Shared);
  length = bytes.size();
  data = bytes.data();
}

Word Access::moveTo(int lane, Word address, Word size) {
  warp.faultingLane = lane;
  const Word generic = toGeneric(address, space), prefix = generic >> kSpaceShift;
  const bool isGlobal = space == Space::Global || prefix >= static_cast<Word>(Space::Generic);
  const Space actual = isGlobal ? Space::Global : static_cast<Space>(prefix);
  const char* const name = kSpaceNames[static_cast<int>(actual)];
  if (address % size != 0)
    fail(cudaErrorMisalignedAddress,
         "misaligned access of " + std::to_string(size) + " bytes at " + name + " address " + hex(address));
  laneStride = actual == Space::Local ? warp.stackBytes : 0;
  begin = toGeneric(0, actual);
  if (actual == Space::Global) {
    moveToGlobal(generic, size);
  } else if (actual == Space::Shared) {
    moveToShared(generic);
  } else if (actual == Space::Local) {
    length = warp.path.frame->localEnd();
    data = warp.localMemory(0);
  } else {
    length = warp.block.launch.arguments.size();
    data = warp.block.launch.arguments.data();
  }
  const Word offset = generic - begin;
  if (offset >= length || offset + size > length)
    fail(cudaErrorIllegalAddress, "out-of-bounds access of " + std::to_string(size) + " bytes at offset " +
                                      std::to_string(static_cast<std::int64_t>(offset)) + " in " +
                                      std::to_string(length) + " bytes of " + name + " memory");
  return offset;
}

} // namespace simulator
