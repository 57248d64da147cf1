// Loads, stores, atomics and asynchronous copies.
#include "instructions/table.h"
#include "machine/access.h"
#include "machine/memory.h"
#include "support/failure.h"

#include <cstring>

namespace simulator {
namespace {

template <class Element, bool kIsLoad> void transfer(Warp& warp, const Instruction& instruction) {
  const int count = instruction.modes.vector;
  const Operand& address = instruction.operands[instruction.addressIndex];
  const Row& addresses = warp.read(address);
  Access access(warp, instruction.modes.space);
  std::array<std::byte*, kLanes> places;
  forLanes(warp.active, [&](int lane) {
    places[lane] = access.at(lane, addresses[lane] + address.offset, count * sizeof(Element));
  });
  const Word sign = Width(instruction.modes.type()).sign;
  for (int i = 0; i < count; ++i) {
    if constexpr (kIsLoad) {
      Row& values = warp.write(instruction.operands[i]);
      forLanes(warp.active, [&](int lane) {
        Element value;
        std::memcpy(&value, places[lane] + (i * sizeof value), sizeof value);
        values[lane] = (value ^ sign) - sign;
      });
    } else {
      const Row& values = warp.read(instruction.operands[i + 1]);
      forLanes(warp.active, [&](int lane) {
        std::memcpy(places[lane] + (i * sizeof(Element)), &values[lane], sizeof(Element));
      });
    }
  }
}

template <bool kIsLoad> void transferAnySize(Warp& warp, const Instruction& instruction) {
  switch (instruction.modes.type().bytes()) {
  case 1: return transfer<std::uint8_t, kIsLoad>(warp, instruction);
  case 2: return transfer<std::uint16_t, kIsLoad>(warp, instruction);
  case 4: return transfer<std::uint32_t, kIsLoad>(warp, instruction);
  default: return transfer<std::uint64_t, kIsLoad>(warp, instruction);
  }
}

/// One lane's part in an atomic.
struct Update : Width {
  Type type;
  Word old, b, c;
};

/// `red` is `atom` without results.
void updateThrough(Word (*compute)(Update), Warp& warp, const Instruction& instruction) {
  const Type type = instruction.modes.type();
  const Word size = type.bytes(), results = instruction.addressIndex;
  const Operand* const address = &instruction.operands[results];
  Access access(warp, instruction.modes.space);
  forLanes(warp.active, [&](int lane) {
    std::byte* const place = access.at(lane, *address, size * instruction.modes.vector);
    for (Word i = 0; i < instruction.modes.vector; ++i) {
      Word old = 0;
      std::memcpy(&old, place + (i * size), size);
      const Word fresh =
          compute({Width(type), type, old, warp.read(address[i + 1])[lane], warp.read(address[2])[lane]});
      std::memcpy(place + (i * size), &fresh, size);
      if (i < results) warp.write(instruction.operands[i])[lane] = old;
    }
  });
}

template <Word (*kCompute)(Update)> void atomic(Warp& warp, const Instruction& instruction) {
  updateThrough(kCompute, warp, instruction);
}

Word add(Update x) {
  if (!x.type.isFloat()) return x.old + x.b;
  Word sum = 0;
  for (Word shift = 0; shift < x.bits * x.type.count; shift += x.bits)
    sum |= fromReal(toReal(x.old >> shift, x.type) + toReal(x.b >> shift, x.type), x.type) << shift;
  return sum;
}

Word least(Update x) { return x.key(x.old) < x.key(x.b) ? x.old : x.b; }
Word greatest(Update x) { return x.key(x.old) > x.key(x.b) ? x.old : x.b; }
Word increment(Update x) { return x.old >= (x.b & x.mask) ? 0 : x.old + 1; }
Word decrement(Update x) { return x.old == 0 || x.old > (x.b & x.mask) ? x.b : x.old - 1; }
Word both(Update x) { return x.old & x.b; }
Word either(Update x) { return x.old | x.b; }
Word difference(Update x) { return x.old ^ x.b; }

/// The destination holds garbage until a wait covers the copy, so that a missing wait shows.
void startCopy(Warp& warp, const Instruction& instruction) {
  const Operand& limit = instruction.operands[3];
  const bool hasLimit =
      instruction.operandCount > (instruction.opcode.find("cache_hint") == std::string_view::npos ? 3 : 4);
  Access shared(warp, Space::Shared), global(warp, Space::Global);
  forLanes(warp.active, [&](int lane) {
    const Word size = warp.read(instruction.operands[2])[lane];
    Word count = hasLimit ? static_cast<std::uint32_t>(warp.read(limit)[lane]) : size;
    if (hasLimit && limit.isPredicate) count = contains(warp.holds(limit), lane) ? 0 : size;
    require(count <= size, cudaErrorIllegalInstruction, "the source is larger than the copy");
    PendingCopy copy{shared.at(lane, instruction.operands[0], size), {}, size, lane, 0};
    const Word source = warp.read(instruction.operands[1])[lane] + instruction.operands[1].offset;
    if (count == size) {
      std::memcpy(copy.bytes.data(), global.at(lane, source, size), size);
    } else {
      require(count == 0 || source % size == 0, cudaErrorMisalignedAddress, "misaligned source");
      for (Word i = 0; i < count; ++i) copy.bytes[i] = *global.at(lane, source + i, 1);
    }
    fillWithGarbage(copy.destination, size);
    warp.pendingCopies.push_back(copy);
  });
}

void commitCopies(Warp& warp, const Instruction&) {
  for (PendingCopy& copy : warp.pendingCopies) copy.age += contains(warp.active, copy.lane);
}

void waitForCopies(Warp& warp, const Instruction& instruction) {
  const Word leastAge = instruction.operandCount == 0 ? 0 : warp.read(instruction.operands[0])[0] + 1;
  std::erase_if(warp.pendingCopies, [&](const PendingCopy& copy) {
    const bool isDue = contains(warp.active, copy.lane) && copy.age >= leastAge;
    if (isDue) std::memcpy(copy.destination, copy.bytes.data(), copy.size);
    return isDue;
  });
}

void doNothing(Warp&, const Instruction&) {}

constexpr Operation kOperations[] = {
    {"ld", transferAnySize<true>, 2},
    {"ldu", transferAnySize<true>, 2},
    {"st", transferAnySize<false>, 2},
    {"atom.add", atomic<add>, 16},
    {"atom.min", atomic<least>, 16},
    {"atom.max", atomic<greatest>, 16},
    {"atom.inc", atomic<increment>, 16},
    {"atom.dec", atomic<decrement>, 16},
    {"atom.and", atomic<both>, 16},
    {"atom.or", atomic<either>, 16},
    {"atom.xor", atomic<difference>, 16},
    {"atom.exch", atomic<[](Update x) { return x.b; }>, 16},
    {"atom.cas", atomic<[](Update x) { return x.key(x.old) == x.key(x.b) ? x.c : x.old; }>, 16},
    {"red.add", atomic<add>, 8},
    {"red.min", atomic<least>, 8},
    {"red.max", atomic<greatest>, 8},
    {"red.inc", atomic<increment>, 8},
    {"red.dec", atomic<decrement>, 8},
    {"red.and", atomic<both>, 8},
    {"red.or", atomic<either>, 8},
    {"red.xor", atomic<difference>, 8},
    {"cp.async.commit_group", commitCopies},
    {"cp.async.wait_group", waitForCopies},
    {"cp.async.wait_all", waitForCopies},
    {"cp.async", startCopy, 2},
    {"membar", doNothing, 16},
    {"fence.proxy.async", doNothing},
    {"fence", doNothing, 16},
    {"prefetch", doNothing},
    {"nanosleep", doNothing, 16},
    // Kernels never overlap here.
    {"griddepcontrol.wait", doNothing},
    {"griddepcontrol.launch_dependents", doNothing},
};

} // namespace

Operations memoryOperations() { return kOperations; }

} // namespace simulator
