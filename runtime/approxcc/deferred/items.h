// The items of one launch, and the checks of their addresses that only the launch's arguments can settle.
#ifndef APPROXCC_DEFERRED_ITEMS_H
#define APPROXCC_DEFERRED_ITEMS_H

#include "../launch.h"
#include "crowding.h"
#include "system.h"

#pragma GCC visibility push(hidden)
namespace approxcc {
namespace deferred {

constexpr int kAxes = 3;

/// What a launch does while its stream is being captured.
enum class InGraphs { Deferred, Original };

/// The bytes that one load or store of the kernel can touch, counted from a pointer among its arguments.
/// Doubles hold every address exactly, and cannot overflow.
struct Footprint {
  const void* base;
  /// 0 if nothing is known but the pointer.
  double bytes;
  /// The first item's offsets, in the first and the last round of an inner loop.
  double first, last;
  /// For each step of threadIdx or of a grid-stride loop, then for each of blockIdx.
  double strides[2 * kAxes];
};

class Items {
public:
  /// Fewer than `fewest` items do not repay a second kernel.
  Items(const Launch& launch, long long fewest, InGraphs inGraphs, IfCrowded ifCrowded)
      : original(launch), inGraphs(inGraphs), ifCrowded(ifCrowded), spread(launch), fewest(fewest),
        counts{1.0 * launch.block.x, 1.0 * launch.block.y, 1.0 * launch.block.z,
               1.0 * launch.grid.x,  1.0 * launch.grid.y,  1.0 * launch.grid.z} {
    static const long long kAskedFor = setting("APPROXCC_DEFER_FROM");
    if (kAskedFor >= 0) this->fewest = kAskedFor;
  }

  /// Gives each round of a grid-stride loop from `begin` to `end` a thread of its own.
  /// The loop takes a block to have `threads` along its axis.
  void spreadLoop(int axis, double begin, double end, double threads) {
    const double rounds = end - begin;

    // The loop's `int` must survive one more step.
    if (rounds < 1 || threads < 1 || threads != counts[axis] || begin < 0 ||
        end + rounds + 2 * threads > kMostItems) {
      isSound = false;
      return;
    }
    unsigned* const blocks[] = {&spread.grid.x, &spread.grid.y, &spread.grid.z};
    *blocks[axis] = static_cast<unsigned>((rounds + threads - 1) / threads);
    counts[axis] = rounds, counts[kAxes + axis] = 1;
    isLoop[axis] = true;
  }

  void requireApart(const Footprint& a, const Footprint& b) {
    if (areDeferrable()) isSound = areApart(a, b);
  }

  /// No two rounds of one thread's loops may meet in them.
  void requireOwn(const Footprint& a, const Footprint& b) {
    if (areDeferrable()) isSound = areOwn(a, b) || areApart(a, b);
  }

  bool areDeferrable() const {
    return isSound && spread.hasValidShape() && threadCount() >= fewest && threadCount() <= kMostItems;
  }
  /// The first pass's.
  const Launch& launch() const { return spread; }
  unsigned threadsOfBlock() const { return spread.block.x * spread.block.y * spread.block.z; }
  double relativeSize() const { return threadCount() / static_cast<double>(fewest > 0 ? fewest : 1); }
  size_t count() const { return static_cast<size_t>(threadCount()); }

  const Launch original;
  const InGraphs inGraphs;
  const IfCrowded ifCrowded;

private:
  static constexpr double kMostItems = 2147483648.0;

  struct Span {
    double begin, end;
  };

  static double magnitude(double value) { return value < 0 ? -value : value; }
  static double addressOf(const Footprint& one) {
    return static_cast<double>(reinterpret_cast<size_t>(one.base));
  }

  double threadCount() const {
    return 1.0 * spread.grid.x * spread.grid.y * spread.grid.z * threadsOfBlock();
  }

  static Span ofFirstItem(const Footprint& one) {
    const bool rises = one.first <= one.last;
    return {addressOf(one) + (rises ? one.first : one.last),
            addressOf(one) + (rises ? one.last : one.first) + one.bytes};
  }

  Span ofAllItems(const Footprint& one) const {
    Span span = ofFirstItem(one);
    for (int step = 0; step < 2 * kAxes; ++step)
      (one.strides[step] < 0 ? span.begin : span.end) += one.strides[step] * (counts[step] - 1);
    return span;
  }

  /// Not if the kernel's 32-bit arithmetic could wrap around.
  bool isKnown(const Footprint& one) const {
    const Span span = ofAllItems(one);
    return magnitude(span.begin - addressOf(one)) < kMostItems * one.bytes &&
           magnitude(span.end - addressOf(one)) < kMostItems * one.bytes;
  }

  Identity allocationOf(const Footprint& one) const {
    // A pointer that is only indexed downwards may be one past its allocation.
    const bool isPastEnd = one.bytes != 0 && ofAllItems(one).end <= addressOf(one);
    return identifyAllocation(static_cast<const char*>(one.base) - (isPastEnd ? 1 : 0));
  }

  bool areApart(const Footprint& a, const Footprint& b) const {
    if (a.base == nullptr || b.base == nullptr) return true;
    const Span left = ofAllItems(a), right = ofAllItems(b);
    if (isKnown(a) && isKnown(b) && (left.end <= right.begin || right.end <= left.begin)) return true;
    const Identity ofLeft = allocationOf(a), ofRight = allocationOf(b);
    return ofLeft != 0 && ofRight != 0 && ofLeft != ofRight;
  }

  /// Both move alike, and each loop's step clears all that the loops with shorter steps cover.
  bool areOwn(const Footprint& a, const Footprint& b) const {
    if (!isKnown(a) || !isKnown(b)) return false;
    for (int step = 0; step < 2 * kAxes; ++step)
      if (a.strides[step] != b.strides[step]) return false;
    const Span left = ofFirstItem(a), right = ofFirstItem(b);
    const double ofOneItem =
        (left.end > right.end ? left.end : right.end) - (left.begin < right.begin ? left.begin : right.begin);
    for (int axis = 0; axis < kAxes; ++axis) {
      double covered = ofOneItem;
      for (int other = 0; other < kAxes; ++other)
        if (other != axis && isLoop[other] && magnitude(a.strides[other]) <= magnitude(a.strides[axis]))
          covered += magnitude(a.strides[other]) * (counts[other] - 1);
      if (isLoop[axis] && counts[axis] > 1 && magnitude(a.strides[axis]) < covered) return false;
    }
    return true;
  }

  Launch spread;
  long long fewest;
  /// How many values each of a footprint's steps takes.
  double counts[2 * kAxes];
  bool isLoop[kAxes] = {};
  bool isSound = true;
};

} // namespace deferred
} // namespace approxcc
#pragma GCC visibility pop

#endif
