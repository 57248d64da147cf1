// The memory that devices can reach.
#pragma once

#include "ptx/syntax.h"

#include <cstddef>

namespace simulator {

/// A NaN in every format, and far out of bounds as an index.
constexpr Word kGarbage = 0xfff7fff7fff7fff7;
void fillWithGarbage(std::byte* data, Word size);

struct Allocation {
  enum class Kind : std::uint8_t { Device, Pooled, Variable, Pinned, Managed, Registered };

  Word address = 0, size = 0;
  Kind kind = Kind::Device;
  int device = 0;
  std::byte* data = nullptr; ///< Null while it is not live.
  bool isOfGraph = false;

  bool isOnHost() const { return kind >= Kind::Pinned; }
  bool holds(Word begin, Word count) const { return count <= size && begin - address <= size - count; }
};

/// Device addresses are far apart, never reused, and not the host's, so that every stray access faults.
class Memory {
public:
  static bool isDeviceAddress(Word address);

  /// Only gives out the addresses, as stream-ordered allocation does.
  Allocation& reserve(Word size, Allocation::Kind kind, int device);
  void commit(Allocation& allocation);
  Allocation& allocate(Word size, Allocation::Kind kind, int device);
  void adopt(void* hostMemory, Word size, int device);
  void release(Allocation& allocation);
  /// Spares what came from a pool, as cudaDeviceReset does.
  void releaseAllOf(int device);

  /// The allocation that contains an address, live or not, or null.
  Allocation* find(Word address);
  /// The live allocation that contains a range. Anything else is a fault.
  const Allocation& reach(Word address, Word size);
  Word freeBytes(int device);

private:
  std::map<Word, Allocation> allocations;
  std::map<int, Word> usedBytes;
  Word nextOffset = 0;
};

Memory& memory();

} // namespace simulator
