#pragma once

#include "tune/bench/trial_run.h"

namespace approxcc {

/// What a build with run-time control counted of its models.
struct Audit {
  /// By fingerprint: the largest error of any output in any command. A region with no audited call has none.
  std::map<std::string, double> errors;
  /// Unset if no region was called.
  std::optional<double> exactShare;
};

/// Runs the commands. Errors are measured only if `measuresErrors`. Throws TrialFailure.
Audit audit(const Program& program, std::vector<UserCommand> commands, bool measuresErrors,
            const Path& scratch);

} // namespace approxcc
