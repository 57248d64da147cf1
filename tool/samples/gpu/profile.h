#pragma once

#include "samples/samples.h"
#include "support/process.h"

namespace approxcc {

struct ProfiledRun {
  /// For each region, its calls in all processes: none if it was never reached. The boundary rows are the calls
  /// that hold each input's true extremes, so the table spans all that the program's inputs did.
  std::vector<Samples> samples;
  /// One for each measured launch of a region that is a whole kernel. Its technique reads them.
  std::vector<std::string> launchReports;
  /// About the run as a whole, such as a process that ended before it could save its calls.
  std::vector<std::string> warnings;
};

/// Runs a program that was built with `recorderHostPrelude(unit, trial)`, and collects what it recorded.
/// Its processes write to a fresh folder under `scratch`, which is removed afterwards.
/// Throws Error if the command fails, or if what it ran was not built for this trial.
ProfiledRun runProfiled(Command command, const std::vector<Region>& regions, const std::string& trial,
                        const Path& scratch);

/// Reads what the processes of one run left in `folder`. Throws Error if they were not built for `trial`.
ProfiledRun collectProfile(const Path& folder, const std::vector<Region>& regions, const std::string& trial);

/// Joins profiles of one region, so that every call of any of them is as likely to be among the rows.
/// Parts with no `calls`, which are not profiles, are left out.
Samples mergeProfiles(const Region& region, const std::vector<Samples>& parts);

/// Warns of a region never reached, a thin profile, and the same inputs with different outputs.
std::vector<Diagnostic> checkProfile(const Region& region, const Samples& profile);

} // namespace approxcc
