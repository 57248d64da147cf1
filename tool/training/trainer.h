#pragma once

#include "ir/region.h"
#include "support/files.h"
#include "training/fit.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace approxcc {

/// What the trainer needs besides the region. docs/formats.md, "Fitting jobs", explains the members.
struct TrainingJob {
  Path samples;
  std::size_t boundaryRows = 0;
  /// The samples hold the user's data, which no reason may quote.
  bool areRecorded = true;
  /// Empty: there is none.
  std::vector<std::string> oracle;
  std::uint32_t seed = 0;
  bool force = false;
  /// The address of a Dask scheduler. Empty: fit on this machine.
  std::string scheduler;
  /// Asks for the candidates that only the tuner has a use for, too.
  bool isForTuning = false;
  /// Calls that run exactly can do so in a second kernel.
  bool canDefer = false;
  /// No dearer network is tried. Picoseconds a call.
  std::optional<double> maxCost;
  /// 0 means no limit.
  unsigned timeLimitSeconds = 0;
  /// Only this model's network and transforms are tried.
  std::optional<Candidate> shape;
};

/// The text of the job's file.
std::string jobJson(const Region& region, const TrainingJob& job);

/// Throws Error, saying what to install, unless the trainer and the packages that it needs can be found.
void checkTrainer();

/// Runs the trainer, whose progress goes to standard error. Throws Error when it gives no result.
Fit train(const Region& region, const TrainingJob& job);

} // namespace approxcc
