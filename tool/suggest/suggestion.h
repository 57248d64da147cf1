#pragma once

#include "ir/candidate.h"

namespace approxcc {

/// A candidate, with what its analysis as a region showed.
struct Prospect : CodeCandidate {
  /// Its region's.
  std::string name;
  /// All that is in the way of its pragma.
  std::vector<Diagnostic> blockers;
  /// The likeliest to serve it. Empty if it is blocked, or if `whyNoGain` is not.
  std::string technique;
  std::string whyNoGain;
  /// Whether its gain is so doubtful that an untuned build would leave it exact.
  bool needsTuning = false;
  /// How many times faster it may get. For blocked code, once nothing blocks it.
  double gain = 1;
  /// In the unit of `load`, and weighed by the chance that a model meets the budget.
  double saving = 0;
  /// False if a run has timed the program, but not this code.
  bool isTimed = true;
  bool callsOtherSources = false;
  Annotation annotation;
  /// Above that of all that it calls in other files. A pragma there would be in its way, so they are analysed apart.
  std::size_t level = 0;

  [[nodiscard]] bool isReady() const { return blockers.empty() && !technique.empty(); }
};

/// All that is known of a program's costly code before any fit.
struct Outlook {
  /// `CodeCandidate::inner` has indices into this.
  std::vector<Prospect> prospects;
  /// The seconds of all kernels of a run, if `load` is in seconds.
  std::optional<double> seconds;
  std::uint64_t launches = 0;
  std::size_t functionsLeftOut = 0;
  std::size_t deviceFunctions = 0;
  std::size_t pragmas = 0;

  /// An empty kernel takes over half as long between its events. A few launches tell nothing, as the first is slow.
  [[nodiscard]] bool isBoundByLaunches() const {
    constexpr double kShortLaunch = 10e-6;
    constexpr std::uint64_t kFew = 10;
    return seconds && launches >= kFew && *seconds < kShortLaunch * static_cast<double>(launches);
  }
};

} // namespace approxcc
