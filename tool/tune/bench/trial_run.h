#pragma once

#include "support/error.h"
#include "support/file_lock.h"
#include "tune/bench/builder.h"
#include "tune/bench/run_report.h"

namespace approxcc {

/// What spoils one trial, and not the tuning.
class TrialFailure : public Error {
public:
  /// `printed` is from the user's command.
  TrialFailure(tuning::Ending ending, const std::string& message, const std::string& printed = "")
      : Error(printed.empty() ? message : message + ": " + printed),
        failed{.ending = ending, .failure = message, .printed = printed} {}

  [[nodiscard]] const tuning::Measurement& measurement() const { return failed; }

private:
  tuning::Measurement failed;
};

/// Throws TrialFailure if the program did not build.
void checkBuilt(const Program& program);

struct FinishedRun {
  std::string printed;
  double wallSeconds = 0;
  tuning::RunReport report;
};

/// One of the user's commands, with what the exact program has shown of it.
struct UserCommand {
  /// For messages: `--run`, `--validate`, `--quality`.
  std::string flag;
  std::string script;
  /// 0 until the exact program has run.
  unsigned timeLimitSeconds = 0;

  /// Throws TrialFailure if it fails or hangs, and Error if it ran code of another trial.
  /// Its processes report to a new folder in `scratch`, which the ranks of a job on other machines may share.
  [[nodiscard]] FinishedRun run(const Program& program, std::map<std::string, std::string> environment,
                                const Path& scratch) const;

  /// Allows for trials that are much slower than this exact run.
  void limitBy(const FinishedRun& exact);
};

/// Tunings that run side by side would spoil each other's times. Null if there is nowhere to put the lock.
std::unique_ptr<FileLock> takeTurnOnGpu();

/// The name of a GPU that a program started here could use.
std::optional<std::string> visibleGpu();

} // namespace approxcc
