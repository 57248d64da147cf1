#pragma once

#include "model/candidate.h"

#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace approxcc {

/// Runs a candidate on the CPU as generated code runs it in a full warp, with the GPU's rounding.
class Evaluator {
public:
  /// Throws Error unless the candidate fits the region. Keeps no reference to either.
  Evaluator(const Region& region, const Candidate& candidate);

  /// One call's outputs, or nothing when it takes the exact path. Inputs are first rounded to their types.
  [[nodiscard]] std::optional<std::vector<double>> operator()(std::span<const double> inputs) const;

private:
  struct Model;
  std::shared_ptr<const Model> model;
};

} // namespace approxcc
