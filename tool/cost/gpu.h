#pragma once

#include <array>
#include <optional>
#include <string>

namespace approxcc {

/// What estimates know of a GPU. They only rank the choices until the tuner measures them.
struct Gpu {
  /// The least `__CUDA_ARCH__` that the row is for. The first row also serves older ones.
  int architecture;
  double multiprocessors;
  /// Of a multiprocessor, in a cycle.
  double lanes;
  double gigahertz;
  double bytesPerPicosecond;

  /// In picoseconds a call, on a fully loaded GPU.
  struct Calls {
    /// The cheapest useful network, with the loads and stores of a small call.
    double cheapestNetwork;
    /// The same for a table, and for a few operations of arithmetic.
    double cheapestTable;
    /// No model takes less.
    double leastModel;
    /// Exact code that takes less is not worth a trial.
    double leastWorthTuning;
    /// A network that one thread runs alone.
    double threadBase, perWeight, perSplitWeight;
    /// Beside exact code that takes `heavyExact`, a model is slower by the factor `crowding` for want of registers.
    double heavyExact, crowding;
    /// Once one lane has left, the rest of its warp run each later model at about this many times the cost.
    double partialWarpFactor;
  } calls;

  struct Deferring {
    /// Picoseconds, for each call and for each launch.
    double perCall, secondLaunch;
    /// The second pass ends on warps that are not full, and must first find its items.
    double efficiency;
    /// Below `fewestItems` there is room for every warp at once. Beyond `enoughItems` a choice to defer stands, whatever
    /// the estimate says.
    double fewestItems, enoughItems;
  } deferring;

  /// In microseconds.
  struct Products {
    double launch;
    /// One multiprocessor's time to bring an operand's element into a tile, and to write an output.
    double perElement, perOutput;
    /// A step cannot be shorter than a load from L2 and two barriers.
    double perStep;
    /// A step's time over that of fp16: for split fp16, tf32, fp16 and bf16.
    std::array<double, 4> precisionFactors;
    /// A kernel with one output a thread: for each product on the whole GPU, and for each term of one thread.
    double perExactProduct, perExactTerm;
    /// An output that is redone loads its operands alone.
    double redoFactor;
  } products;

  [[nodiscard]] constexpr double picosecondsPerSlot() const {
    return 1000 / (multiprocessors * lanes * gigahertz);
  }
};

/// Takes `__CUDA_ARCH__`.
const Gpu& gpuFor(int architecture);

/// Why no region can be approximated for that target.
std::optional<std::string> whyUnsupported(int architecture);

} // namespace approxcc
