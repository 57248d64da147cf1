#pragma once

#include "samples/samples.h"
#include "technique/model.h"

namespace approxcc {

/// One output over some calls. Where the model gives a change, these are the changes.
struct Compared {
  std::vector<double> exact;
  /// A call that the model declines has its exact result.
  std::vector<double> given;
  /// The region's, with the floor and the rounding that the model was held to.
  Measure measure;
  /// With changes, the error of the output itself. It is the larger one where a change cancels its input.
  double errorOfSums = 0;

  [[nodiscard]] double error() const { return std::max(measureError(measure, exact, given), errorOfSums); }
};

/// Runs a model on the CPU, on the rows from `first` to before `last`. One for each output.
std::vector<Compared> compare(const Region& region, const Model& model, const Table& calls, std::size_t first,
                              std::size_t last);

} // namespace approxcc
