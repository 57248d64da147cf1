// The limits of an H100, and a crude model of its time. The times order programs plausibly, and measure nothing.
#pragma once

#include "ptx/syntax.h"

namespace simulator {

constexpr Word kMostBlockThreads = 1024, kMostBlockDepth = 64;
constexpr Word kMostGridWidth = 0x7fffffff, kMostGridHeight = 65535;
constexpr Word kDefaultSharedBytes = 48 << 10, kMostSharedBytes = 227 << 10, kReservedSharedBytes = 1 << 10;
constexpr Word kMultiprocessorThreads = 2048, kMultiprocessorBlocks = 32, kMultiprocessorRegisters = 64 << 10;
constexpr Word kMultiprocessorSharedBytes = kMostSharedBytes + kReservedSharedBytes;
constexpr Word kSchedulers = 4;

constexpr double kCyclesPerMillisecond = 1.755e6, kLaunchMilliseconds = 0.002;
constexpr double kDeviceBytesPerMillisecond = 3e9, kHostBytesPerMillisecond = 5e7;
/// How much slower a warp is when no other hides its latency.
constexpr double kLoneWarpSlowdown = 4;

} // namespace simulator
