#pragma once

#include "tune/bench/arguments.h"
#include "tune/bench/trial_run.h"
#include "tune/quality/reference.h"

#include <variant>

namespace approxcc {

/// What the exact program's runs showed.
struct Calibration {
  /// Its error is the program's own noise.
  tuning::Measurement exact;
  std::string gpu;
  /// The keys of the regions in the programs that ran.
  std::set<std::string> regions;
  std::vector<std::string> notes;
};

/// Times trials, and compares their results with the exact program's.
class Meter {
public:
  /// Keeps a reference to `arguments`.
  Meter(const TuneArguments& arguments, Path scratch);

  /// Comes before all else. Throws Error for whatever goes wrong, and if exact runs differ by over `budget`.
  Calibration calibrate(const Program& exact, double budget);

  /// Runs all --run commands `repetitions` times, and judges the results of the first. Throws TrialFailure.
  void measure(const Program& program, int repetitions, tuning::Measurement& measurement);

  /// Sets the error and the speed-up on the --validate run. Throws TrialFailure.
  void validate(const Program& program, tuning::Measurement& measurement);

  [[nodiscard]] std::vector<UserCommand> runCommands() const;
  [[nodiscard]] const UserCommand& validateCommand() const { return validation.command; }

private:
  /// Nothing, an --output, or a loss from --quality.
  using Result = std::variant<std::monostate, ProgramOutput, double>;

  struct Case {
    UserCommand command;
    std::set<std::string> regions;
    std::variant<std::monostate, Reference, double> reference;
  };

  FinishedRun run(const Program& program, Case& input);
  FinishedRun runExact(const Program& exact, Case& input);
  Result resultOf(const Program& program, const FinishedRun& finished);
  Deviation deviationOf(const Program& program, const FinishedRun& finished, const Case& input);
  /// Of another run of the exact program.
  [[nodiscard]] double noiseOf(Result result, const Case& input) const;
  /// Returns the times of its two runs.
  std::array<double, 2> calibrate(const Program& exact, Case& input, Calibration& calibration);
  [[nodiscard]] double secondsOf(const FinishedRun& finished) const;
  [[nodiscard]] bool readsFile() const { return !arguments.output.empty() && arguments.output != "-"; }

  const TuneArguments& arguments;
  double mostNoise = 0;
  Path scratch;
  std::vector<Case> cases;
  Case validation;
  std::optional<double> exactValidationSeconds;
  UserCommand quality;
  std::string timingMode;
  /// The date of the --output file before the last run, and whether any run has written it.
  std::optional<FileTime> outputDate;
  bool ownsOutput = false;
  std::set<std::string> toldUntiled;
};

} // namespace approxcc
