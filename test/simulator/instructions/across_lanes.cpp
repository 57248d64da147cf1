// Votes, shuffles, matches and reductions. The lanes that they name have met by the time these run.
#include "instructions/table.h"
#include "machine/memory.h"

namespace simulator {
namespace {

/// Gives each lane compute(lane, its members), and writes only when all have read.
template <class Compute> void exchange(Warp& warp, const Instruction& instruction, Compute compute) {
  const Row& masks = warp.read(instruction.operands[instruction.operandCount - 1]);
  Row fresh;
  forLanes(warp.active,
           [&](int lane) { fresh[lane] = compute(lane, static_cast<Mask>(masks[lane]) & warp.active); });
  Row& result = warp.write(instruction.operands[0]);
  forLanes(warp.active, [&](int lane) { result[lane] = fresh[lane]; });
}

template <auto kDecide> void vote(Warp& warp, const Instruction& instruction) {
  const Mask votes = warp.holds(instruction.operands[1]);
  exchange(warp, instruction, [&](int, Mask members) -> Word { return kDecide(votes & members, members); });
}

enum class Shuffle : std::uint8_t { Up, Down, Butterfly, Index };

template <Shuffle kKind> void shuffle(Warp& warp, const Instruction& instruction) {
  const Sources from(warp, instruction);
  Row& isInRange = warp.write(instruction.second);
  exchange(warp, instruction, [&](int lane, Mask members) {
    const int amount = from.b[lane] & 31, segment = from.c[lane] >> 8 & 31;
    const int limit = (lane & segment) | (from.c[lane] & 31 & ~segment);
    const int candidates[] = {lane - amount, lane + amount, lane ^ amount,
                              (lane & segment) | (amount & ~segment)};
    const int wanted = candidates[static_cast<int>(kKind)];
    isInRange[lane] = kKind == Shuffle::Up ? wanted >= limit : wanted <= limit;
    const int source = isInRange[lane] != 0 ? wanted : lane;
    return contains(members, source) ? from.a[source] : kGarbage;
  });
}

template <bool kNeedsAll> void match(Warp& warp, const Instruction& instruction) {
  const Row& values = warp.read(instruction.operands[1]);
  const Width width(instruction.modes.type());
  Row& doAllMatch = warp.write(instruction.second);
  exchange(warp, instruction, [&](int lane, Mask members) {
    Mask same = 0;
    forLanes(members,
             [&](int other) { same |= Mask{width.key(values[other]) == width.key(values[lane])} << other; });
    doAllMatch[lane] = same == members;
    return kNeedsAll && same != members ? 0 : same;
  });
}

template <auto kCombine> void reduce(Warp& warp, const Instruction& instruction) {
  const Row& values = warp.read(instruction.operands[1]);
  const Width width(instruction.modes.type());
  exchange(warp, instruction, [&](int lane, Mask members) {
    auto total = static_cast<std::int64_t>(width.extend(values[lane]));
    forLanes(members & ~laneBit(lane), [&](int other) {
      total = kCombine(total, static_cast<std::int64_t>(width.extend(values[other])));
    });
    return total;
  });
}

void elect(Warp& warp, const Instruction& instruction) {
  exchange(warp, instruction, [&](int lane, Mask members) {
    warp.write(instruction.second)[lane] = lane == std::countr_zero(members);
    return std::countr_zero(members);
  });
}

void activeMask(Warp& warp, const Instruction& instruction) {
  setLanes(warp, instruction, [lanes = warp.active](int) { return lanes; });
}

constexpr Meeting kMembers = Meeting::Members;

constexpr Operation kOperations[] = {
    {"activemask", activeMask},
    {"vote.sync.ballot", vote<[](Mask votes, Mask) { return votes; }>, 1, kMembers},
    {"vote.sync.all", vote<[](Mask votes, Mask members) { return votes == members; }>, 1, kMembers},
    {"vote.sync.any", vote<[](Mask votes, Mask) { return votes != 0; }>, 1, kMembers},
    {"vote.sync.uni", vote<[](Mask votes, Mask members) { return votes == 0 || votes == members; }>, 1,
     kMembers},
    {"shfl.sync.up", shuffle<Shuffle::Up>, 4, kMembers},
    {"shfl.sync.down", shuffle<Shuffle::Down>, 4, kMembers},
    {"shfl.sync.bfly", shuffle<Shuffle::Butterfly>, 4, kMembers},
    {"shfl.sync.idx", shuffle<Shuffle::Index>, 4, kMembers},
    {"match.sync.any", match<false>, 16, kMembers},
    {"match.sync.all", match<true>, 4, kMembers},
    {"redux.sync.add", reduce<[](auto a, auto b) { return a + b; }>, 4, kMembers},
    {"redux.sync.min", reduce<[](auto a, auto b) { return a < b ? a : b; }>, 4, kMembers},
    {"redux.sync.max", reduce<[](auto a, auto b) { return b < a ? a : b; }>, 4, kMembers},
    {"redux.sync.and", reduce<[](auto a, auto b) { return a & b; }>, 4, kMembers},
    {"redux.sync.or", reduce<[](auto a, auto b) { return a | b; }>, 4, kMembers},
    {"redux.sync.xor", reduce<[](auto a, auto b) { return a ^ b; }>, 4, kMembers},
    {"elect.sync", elect, 1, kMembers},
};

} // namespace

Operations warpOperations() { return kOperations; }

} // namespace simulator
