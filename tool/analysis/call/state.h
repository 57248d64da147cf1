#pragma once

#include "analysis/call/scalar.h"

#include <clang/AST/Type.h>

#include <limits>
#include <map>

namespace approxcc {

/// One side of one branch. The two sides share `condition`.
struct Turn {
  std::shared_ptr<const Scalar> condition;
  bool taken = true;

  bool operator==(const Turn&) const = default;
};

/// The turns that lead from the region's start to a point in it.
using Route = std::vector<Turn>;

/// Holds when a route is taken. A turn is evaluated only after those before it have held.
Scalar conditionOf(const Route& route, std::size_t firstTurn = 0);

/// A leaf that the region has written.
struct Cell {
  Scalar value;
  clang::QualType type;
  /// Counts writes. Equal versions are the same write.
  unsigned version = 0;
  /// For memory outside the region: the earliest write that may be the last, or 0 if there may be none.
  unsigned earliestVersion = 0;
  /// What decides whether there is one.
  Sources writtenIf;
};

/// By offset.
using Cells = std::map<std::int64_t, Cell>;
/// The cell that stands for writes to unknown offsets of a local.
inline constexpr std::int64_t kAnyOffset = std::numeric_limits<std::int64_t>::min();

/// Objects are numbered by kind: those outside, constants and functions, a block's scratch, and from here up the
/// region's own variables and temporaries.
inline constexpr int kFirstLocal = 1 << 24;
inline constexpr int kFirstConstant = kFirstLocal / 2;
inline constexpr int kFirstScratch = kFirstConstant + kFirstConstant / 2;

/// What is known at one point of the region, over all routes that reach it.
struct PathState {
  bool isReachable = true;
  Route route;
  /// Copied on write, so that a branch costs little.
  std::map<int, std::shared_ptr<Cells>> objects;
  /// Read or written on every route.
  Sources alwaysTouched;
  /// The last version given out. It is greater than any in `objects`.
  std::shared_ptr<unsigned> clock = std::make_shared<unsigned>(0);

  [[nodiscard]] const Cells& cells(int object) const;
  Cells& changeCells(int object);
};

/// For Trace::spend.
std::size_t workToJoin(const PathState& a, const PathState& b);

/// Where two routes that exclude each other meet.
PathState join(PathState a, PathState b);

/// Makes a loop's `head` cover the state after one more iteration. Returns whether that changed it.
bool widenHead(PathState& head, const PathState& next);

} // namespace approxcc
