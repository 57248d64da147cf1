#pragma once

#include "cost/routine/functions.h"

namespace approxcc::math {

/// The operations of one call whose results may differ on a GPU, or are rounded. A sweep from an output back to the
/// inputs finds how far each one moves that output, to first order. So errors that cancel or die out, as in an
/// iteration that converges, are not counted twice.
class Tape {
public:
  static constexpr int kExact = -1;

  struct Entry {
    /// Earlier entries, and the result's derivative by each.
    std::array<int, 3> operands = {kExact, kExact, kExact};
    Operands slopes = {};
    /// How far the GPU's result may lie from the emulated one.
    double bound = 0;
    /// How far that lies from the true one, with the rounding of its operands to float.
    double rounding = 0;
    /// The rounding of a product, which a GPU may leave out if a sum follows.
    double fusable = 0;
    /// The rounding of an unchanged operation in float, which falls otherwise once its operands have moved.
    double noise = 0;
    /// Not 0 where it is near the least numbers of float: the size of what may be lost.
    double tiny = 0;
    int site = -1;
  };

  /// What a sweep finds for each site.
  struct Findings {
    /// Its part in the output's error.
    std::vector<double> blame;
    /// Whether an underflow there would matter.
    std::vector<char> isAtRisk;
  };

  /// How far a GPU's output may lie from the emulated one: through the changed operations, and the others' rounding.
  struct Spread {
    double bound = 0, noise = 0;
  };

  int add(const Entry& entry);
  void noteSum(int operand);
  void clear() { entries.clear(); }

  /// Of the output whose entry is `last`. `weight` is 1 over the error allowed.
  Spread sweep(int last, double weight, Findings& findings);

private:
  std::vector<Entry> entries;
  std::vector<double> slopes;
};

} // namespace approxcc::math
