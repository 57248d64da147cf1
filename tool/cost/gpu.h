#pragma once

#include "ir/region.h"

#include <array>
#include <optional>
#include <string>

namespace approxcc {

/// What estimates know of a GPU. They only rank the choices until the tuner measures them.
///
/// Costs are in picoseconds at the pace of an H100, on which the models were measured. So a stored model's cost holds for
/// every target, and only what a target does at another pace, such as fp64, changes it. `onTarget` gives the time.
struct Gpu {
  /// The least `__CUDA_ARCH__` that the row is for. The first row also serves older ones.
  int architecture;
  std::string_view name;
  double multiprocessors;
  /// Results of a multiprocessor in a cycle, in float and in double.
  double lanes, doubleLanes;
  double gigahertz;
  double bytesPerPicosecond;
  /// Otherwise the row is from figures that others have published.
  bool isMeasured = false;

  /// In picoseconds a call, on a fully loaded GPU.
  struct Calls {
    /// The cheapest useful network, with the loads and stores of a small call.
    double cheapestNetwork;
    /// The same for a table.
    double cheapestTable;
    /// A guard and a few operations of arithmetic, which in a loop may need no load. No model takes less.
    double leastModel;
    /// Exact code that takes less gets trials only of the techniques that see some hope.
    double leastInDoubt;
    /// A network that one thread runs alone.
    double threadBase, perWeight, perSplitWeight;
    /// For each tile of weights on Volta. Not measured: 80 cycles of shared memory for a warp.
    double perStagedTile;
    /// Beside exact code that takes `heavyExact`, a model is slower by the factor `crowding` for want of registers.
    double heavyExact, crowding;
    /// Once one lane has left, the rest of its warp run each later model at about this many times the cost.
    double partialWarpFactor;
  };

  struct Deferring {
    /// Picoseconds, for each call and for each launch.
    double perCall, secondLaunch;
    /// The second pass ends on warps that are not full, and must first find its items.
    double efficiency;
    /// Below `fewestItems` there is room for every warp at once. Beyond `enoughItems` a choice to defer stands, whatever
    /// the estimate says.
    double fewestItems, enoughItems;
  };

  /// In microseconds.
  struct Products {
    double launch;
    /// A kernel with one output a thread: for each product on the whole GPU, and for each term of one thread.
    double perExactProduct, perExactTerm;
    /// An output that is redone loads its operands alone.
    double redoFactor;
  };

  static const Calls kCalls;
  static const Deferring kDeferring;
  static const Products kProducts;

  [[nodiscard]] double costOf(Work work) const;
  /// What so many instructions in double cost beyond their cost on an H100.
  [[nodiscard]] double surchargeFor(double doubles) const;
  [[nodiscard]] double costOfMoving(double bytes) const { return bytes / bytesPerPicosecond / onTarget(1); }
  [[nodiscard]] double onTarget(double cost) const;
};

/// Takes `__CUDA_ARCH__`.
const Gpu& gpuFor(int architecture);
/// The H100, if the compile names no target.
const Gpu& gpuFor(const Origin& origin);

/// Set if the compile is for a target before `oldest`, which `what` needs.
std::optional<std::string> whyTooOld(const Origin& origin, int oldest, std::string_view what);

} // namespace approxcc
