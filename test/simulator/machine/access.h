// Turns a thread's addresses into the host's, and checks them.
#pragma once

#include "machine/warp.h"

namespace simulator {

/// A generic address has its space in its top bits.
constexpr int kSpaceShift = 48;

inline Word toGeneric(Word address, Space space) {
  if (space == Space::Global || space == Space::Generic) return address;
  return static_cast<Word>(space) << kSpaceShift | static_cast<std::uint32_t>(address);
}

/// Made for one instruction, whose lanes mostly stay within one allocation.
class Access {
public:
  Access(Warp& warp, Space space) : warp(warp), space(space) {}

  /// The size is a power of two, and the address must be a multiple of it.
  std::byte* at(int lane, Word address, Word size) {
    Word offset = toGeneric(address, space) - begin;
    if (offset >= length || offset + size > length || (address & (size - 1)) != 0) [[unlikely]]
      offset = moveTo(lane, address, size);
    return data + offset + lane * laneStride;
  }

  std::byte* at(int lane, const Operand& address, Word size) {
    return at(lane, warp.read(address)[lane] + address.offset, size);
  }

private:
  /// Returns the address's offset in the new window.
  Word moveTo(int lane, Word address, Word size);
  void moveToGlobal(Word address, Word size);
  void moveToShared(Word address);

  Warp& warp;
  Space space;
  Word begin = 0, length = 0, laneStride = 0;
  std::byte* data = nullptr;
};

} // namespace simulator
