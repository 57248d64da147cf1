#include "machine/memory.h"

#include "machine/numbers.h"
#include "support/failure.h"
#include "support/settings.h"

#include <cstdlib>
#include <cstring>

namespace simulator {
namespace {

// Linux maps nothing here of its own accord.
constexpr Word kDeviceBegin = 0x2000'0000'0000, kDeviceEnd = 0x5000'0000'0000;
constexpr Word kAlignment = 256, kGap = 1 << 20;

std::byte* freshBytes(Word size) {
  auto* data = static_cast<std::byte*>(std::aligned_alloc(kAlignment, roundUp(size + 1, kAlignment)));
  require(data != nullptr, cudaErrorMemoryAllocation, "the host is out of memory");
  fillWithGarbage(data, size);
  return data;
}

} // namespace

void fillWithGarbage(std::byte* data, Word size) {
  const Word whole = size - size % sizeof kGarbage;
  for (Word i = 0; i < whole; i += sizeof kGarbage) std::memcpy(data + i, &kGarbage, sizeof kGarbage);
  if (whole != size) std::memcpy(data + whole, &kGarbage, size - whole);
}

bool Memory::isDeviceAddress(Word address) { return address >= kDeviceBegin && address < kDeviceEnd; }

Allocation& Memory::reserve(Word size, Allocation::Kind kind, int device) {
  require(size <= freeBytes(device), cudaErrorMemoryAllocation, "the device is out of memory");
  const Word address = kDeviceBegin + nextOffset;
  nextOffset += roundUp(size, kGap) + kGap;
  return allocations[address] = {address, size, kind, device};
}

void Memory::commit(Allocation& allocation) {
  allocation.data = freshBytes(allocation.size);
  usedBytes[allocation.device] += allocation.size;
}

Allocation& Memory::allocate(Word size, Allocation::Kind kind, int device) {
  if (Allocation{.kind = kind}.isOnHost()) {
    require(size <= settings().memoryBytes, cudaErrorMemoryAllocation, "too much pinned memory");
    std::byte* const data = freshBytes(size);
    const auto address = reinterpret_cast<Word>(data);
    return allocations[address] = {address, size, kind, device, data};
  }
  Allocation& allocation = reserve(size, kind, device);
  commit(allocation);
  return allocation;
}

void Memory::adopt(void* hostMemory, Word size, int device) {
  const auto address = reinterpret_cast<Word>(hostMemory);
  allocations[address] = {address, size, Allocation::Kind::Registered, device,
                          static_cast<std::byte*>(hostMemory)};
}

void Memory::release(Allocation& allocation) {
  if (!allocation.data) return;
  if (allocation.kind != Allocation::Kind::Registered) std::free(allocation.data);
  allocation.data = nullptr;
  if (allocation.isOnHost())
    allocations.erase(Word{allocation.address});
  else
    usedBytes[allocation.device] -= allocation.size;
}

void Memory::releaseAllOf(int device) {
  for (auto next = allocations.begin(); next != allocations.end();) {
    Allocation& allocation = (next++)->second;
    if (allocation.device == device && allocation.kind != Allocation::Kind::Pooled) release(allocation);
  }
}

Allocation* Memory::find(Word address) {
  auto place = allocations.upper_bound(address);
  if (place == allocations.begin()) return nullptr;
  --place;
  return place->second.holds(address, 1) ? &place->second : nullptr;
}

const Allocation& Memory::reach(Word address, Word size) {
  const Allocation* allocation = find(address);
  if (allocation && allocation->data && allocation->holds(address, size)) return *allocation;
  if (allocation && !allocation->data)
    fail(cudaErrorIllegalAddress, "use after free, or before allocation, of " + hex(address));
  std::string message = "out-of-bounds access of " + std::to_string(size) + " bytes at " + hex(address);
  if (auto near = allocations.upper_bound(address + kGap / 2);
      isDeviceAddress(address) && near != allocations.begin()) {
    --near;
    message += ", offset " + std::to_string(static_cast<std::int64_t>(address - near->first)) +
               " in an allocation of " + std::to_string(near->second.size);
  }
  fail(cudaErrorIllegalAddress, message);
}

Word Memory::freeBytes(int device) {
  return settings().memoryBytes - std::min(settings().memoryBytes, usedBytes[device]);
}

Memory& memory() {
  static auto* const instance = new Memory;
  return *instance;
}

} // namespace simulator
