#pragma once

#include "ir/candidate.h"
#include "ir/draft.h"
#include "program/sources.h"
#include "tune/bench/arguments.h"

#include <map>

namespace approxcc {

/// What one run of the exact program spent in each kernel that its CUDA sources define, and in each product of cuBLAS that
/// they call.
struct KernelSurvey {
  /// By mangled name. Empty if the toolkit cannot name kernels.
  std::map<std::string, double> seconds;
  std::map<Lines, double> secondsOfCalls;
  /// A graph counts as one.
  std::uint64_t launches = 0;

  [[nodiscard]] double total() const;
  [[nodiscard]] bool isEmpty() const { return total() == 0; }
  /// Sets the members that tell of a run.
  void addTo(Weights& weights) const;
};

/// Builds the program and runs each --run command. It leaves the draft with no annotation. Throws Error.
KernelSurvey surveyKernels(const Inputs& inputs, const TuneArguments& arguments, const Source& first,
                           const std::vector<Lines>& libraryCalls, const Draft& draft);

} // namespace approxcc
