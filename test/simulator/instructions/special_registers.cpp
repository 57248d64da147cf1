#include "instructions/table.h"
#include "machine/block.h"
#include "support/settings.h"

namespace simulator {
namespace {

template <auto kValue> void ofWarp(Warp& warp, const Instruction& instruction) {
  setLanes(warp, instruction,
           [value = static_cast<Word>(kValue(warp, warp.block.launch))](int) { return value; });
}

template <auto kValue> void ofLane(Warp& warp, const Instruction& instruction) {
  Row& result = warp.write(instruction.operands[0]);
  forLanes(warp.active, [&](int lane) { result[lane] = kValue(lane); });
}

template <Word Extent::* kAxis> void threadIndex(Warp& warp, const Instruction& instruction) {
  const Extent size = warp.block.launch.block;
  Extent place = size.coordinatesOf(warp.firstThread);
  Row& result = warp.write(instruction.operands[0]);
  for (int lane = 0; lane < kLanes; ++lane) {
    if (contains(warp.active, lane)) result[lane] = place.*kAxis;
    if (++place.x < size.x) continue;
    place.x = 0;
    if (++place.y < size.y) continue;
    place.y = 0;
    ++place.z;
  }
}

using W = const Warp&;
using L = const Launch&;

constexpr Handler kClock = ofWarp<[](W warp, L) { return warp.cycles; }>;

constexpr std::pair<std::string_view, Handler> kRegisters[] = {
    {"%tid.x", threadIndex<&Extent::x>},
    {"%tid.y", threadIndex<&Extent::y>},
    {"%tid.z", threadIndex<&Extent::z>},
    {"%ntid.x", ofWarp<[](W, L launch) { return launch.block.x; }>},
    {"%ntid.y", ofWarp<[](W, L launch) { return launch.block.y; }>},
    {"%ntid.z", ofWarp<[](W, L launch) { return launch.block.z; }>},
    {"%ctaid.x", ofWarp<[](W warp, L launch) { return launch.grid.coordinatesOf(warp.block.index).x; }>},
    {"%ctaid.y", ofWarp<[](W warp, L launch) { return launch.grid.coordinatesOf(warp.block.index).y; }>},
    {"%ctaid.z", ofWarp<[](W warp, L launch) { return launch.grid.coordinatesOf(warp.block.index).z; }>},
    {"%nctaid.x", ofWarp<[](W, L launch) { return launch.grid.x; }>},
    {"%nctaid.y", ofWarp<[](W, L launch) { return launch.grid.y; }>},
    {"%nctaid.z", ofWarp<[](W, L launch) { return launch.grid.z; }>},
    {"%laneid", ofLane<[](int lane) { return lane; }>},
    {"%lanemask_eq", ofLane<laneBit>},
    {"%lanemask_lt", ofLane<[](int lane) { return lowBits(lane); }>},
    {"%lanemask_le", ofLane<[](int lane) { return lowBits(lane + 1); }>},
    {"%lanemask_ge", ofLane<[](int lane) { return ~lowBits(lane); }>},
    {"%lanemask_gt", ofLane<[](int lane) { return ~lowBits(lane + 1); }>},
    {"%warpid", ofWarp<[](W warp, L) { return warp.firstThread / kLanes; }>},
    {"%nwarpid", ofWarp<[](W, L) { return 64; }>},
    {"%smid", ofWarp<[](W warp, L) { return warp.block.index % settings().multiprocessors; }>},
    {"%nsmid", ofWarp<[](W, L) { return settings().multiprocessors; }>},
    {"%gridid", ofWarp<[](W, L launch) { return launch.number; }>},
    {"%dynamic_smem_size", ofWarp<[](W, L launch) { return launch.dynamicSharedBytes; }>},
    {"%envreg1", ofWarp<[](W, L launch) { return (launch.gridWorkspace >> 32); }>},
    {"%envreg2", ofWarp<[](W, L launch) { return launch.gridWorkspace; }>},
    {"%clock", kClock},
    {"%clock64", kClock},
    {"%globaltimer", ofWarp<[](W warp, L launch) { return (launch.number << 32) + (16 * warp.cycles); }>},
};

} // namespace

Handler specialRegisterReader(std::string_view name) {
  for (const auto& [spelling, reader] : kRegisters)
    if (spelling == name) return reader;
  return nullptr;
}

} // namespace simulator
