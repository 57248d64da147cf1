#pragma once

#include "commands/tune/builder.h"
#include "store/file_lock.h"
#include "support/error.h"
#include "tuning/run_report.h"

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
  /// Its processes report to a new folder in `scratch`.
  [[nodiscard]] FinishedRun run(const Program& program, std::map<std::string, std::string> environment,
                                const Path& scratch) const;

  /// Allows for trials that are much slower than this exact run.
  void limitBy(const FinishedRun& exact);
};

/// A folder in the store's cache, which the ranks of a job on other machines may share.
class RunFolder {
public:
  explicit RunFolder(const Path& parent);
  ~RunFolder();
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;

  [[nodiscard]] Path path() const { return name; }

private:
  std::string name;
};

/// Tunings that run side by side would spoil each other's times. Null if there is nowhere to put the lock.
std::unique_ptr<FileLock> takeTurnOnGpu();

/// The name of a GPU that a program started here could use.
std::optional<std::string> visibleGpu();

} // namespace approxcc
