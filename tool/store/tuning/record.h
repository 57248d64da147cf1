#pragma once

#include "store/tuned_choice.h"
#include "store/tuning/space.h"
#include "support/files.h"

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>

// What one run of `approxcc tune` measured and chose. docs/internals/json.md gives the file's format.
namespace approxcc::tuning {

enum class Ending : std::uint8_t { Measured, BuildFailed, Crashed, TimedOut, BadOutput };

/// In the order of Ending.
inline constexpr std::array<std::string_view, 5> kEndingNames = {"measured", "build-failed", "crashed",
                                                                 "timed-out", "bad-output"};

/// Tomorrow's data is taken to leave the models' domains so often.
inline constexpr double kStrayShare = 0.01;

/// Seconds of one run, by the kernels' names.
using KernelTimes = std::map<std::string, double>;

/// Costly code that `approxcc auto` gave no pragma.
struct LeftExact {
  std::string name;
  /// `file:line`, before any pragma was added.
  std::string place;
  std::string reason;
  bool operator==(const LeftExact&) const = default;
};

/// What became of one build of the program.
struct Measurement {
  Ending ending = Ending::Measured;
  /// What went wrong. Unless the ending is Measured, the members below mean nothing.
  std::string failure;
  /// What the user's command printed of that. It may hold their data, so it is not stored.
  std::string printed;
  /// Seconds of timed work, summed over the --run commands: one entry for each repetition.
  std::vector<double> times;
  /// The largest over the --run commands.
  double error = 0;
  /// Where in the result that error is, and the flag that would leave it out. Both may be empty.
  std::string worstField;
  std::string ignoreFlag;
  /// Set for the trials that were chosen, if there is a --validate command. Infinite if that run failed.
  std::optional<double> validationError;
  /// Set if the result is judged end to end, and that run is long enough to count.
  std::optional<double> validationSpeedUp;
  /// The share of the approximated regions' calls that ran exactly, where an audit counted them.
  std::optional<double> exactShare;
  /// Set for finalists: their seconds when kStrayShare more of the calls run exactly.
  std::optional<double> strayTime;
  /// Of the last repetition. Empty under `--clock run`.
  KernelTimes kernels;

  [[nodiscard]] bool succeeded() const { return ending == Ending::Measured; }
  [[nodiscard]] bool breaksOnValidation(double budget) const { return validationError.value_or(0) > budget; }
  [[nodiscard]] bool isSlowerOnValidation() const;
  /// The median of `times`.
  [[nodiscard]] double time() const;
  /// The standard error of that median, in seconds.
  [[nodiscard]] double timeNoise() const;
  bool operator==(const Measurement&) const = default;
};

struct MeasuredMix {
  Mix mix;
  Measurement measurement;
  bool operator==(const MeasuredMix&) const = default;
};

/// The best trial for one budget.
struct Choice {
  double budget = 0;
  /// Index into `Record::trials`.
  std::size_t trial = 0;
  /// The trial that the search preferred, if the --validate run broke the budget or was slower. `trial` is then 0.
  std::optional<std::size_t> vetoed;
  bool operator==(const Choice&) const = default;
};

struct Record {
  /// The shell command that repeats the tuning.
  std::string command;
  std::string gpu;
  /// `kernels` or `run`: what the times are of.
  std::string clock;
  /// What errors and budgets measure: `l2 of out.csv`, `--quality`, `the regions' own metrics`.
  std::string measure;
  /// In whose terms budgets are given and errors are shown.
  Metric metric = Metric::L2;
  /// False where only the regions' own errors were measured: nothing is then known of the exact program's noise
  /// or of the error of --use_fast_math.
  bool isEndToEnd = true;
  /// The share of a budget that a choice may use.
  double margin = kAverageMargin;
  /// Under --approx-force, more approximated regions beat a shorter time.
  bool isForced = false;
  /// False if --time-limit ended the search.
  bool isComplete = true;
  /// What the user was warned of, such as what --ignore leaves out.
  std::vector<std::string> notes;

  /// Its paths are absolute here, and start from the store's parent in the file.
  ProgramCode program;
  Space regions;
  /// The first is all exact, and its error is the program's own noise.
  std::vector<MeasuredMix> trials;
  /// All exact, with --use_fast_math.
  std::optional<Measurement> fastMath;
  /// One for each budget of --error, and for each that --select added.
  std::vector<Choice> choices;
  /// Index into `choices` of the one that builds use.
  std::size_t selected = 0;

  /// These two are from `approxcc auto`, which also times the kernels of files with no region.
  KernelTimes otherKernels;
  std::vector<LeftExact> leftExact;

  /// The time limit came before any trial, so the record holds nothing that should replace an earlier one.
  [[nodiscard]] bool isPremature() const { return !isComplete && trials.size() == 1; }
  [[nodiscard]] double speedUp(const Measurement& measurement) const;
  /// As counted on the GPU, or else the largest that the trial's options expect. 1 for all exact.
  [[nodiscard]] double exactShare(const MeasuredMix& trial) const;
  /// `put: 2x16 tanh, deferred; payoff: exact`.
  [[nodiscard]] std::string describe(const Mix& mix) const;
  /// `0.12%`, `41.2 dB`, or `0.003` in the output's own unit.
  [[nodiscard]] std::string describeError(double error) const;
  /// What the vetoed trial did on the --validate run: `error was 2%`, or `speed-up was 0.80`.
  [[nodiscard]] std::string describeVeto(const Choice& choice) const;
  bool operator==(const Record&) const = default;
};

inline constexpr int kRecordVersion = 2;

/// These read and write members of an object, for records and for the cache of trials.
bool mapMembers(Members& map, Measurement& measurement);
void writeMeasurement(json::OStream& stream, const Measurement& measurement);
void writeLeftExact(json::OStream& stream, const LeftExact& code);

/// Throws Error, saying what is wrong, unless `contents` is a whole and valid record.
Record parseRecord(const std::string& contents, const Path& storeParent = {});
std::string printRecord(const Record& record, const Path& storeParent = {});

/// The file of the record that a `TunedChoice` names, given its region's file in the store.
Path recordFile(const Path& regionFile, const std::string& name);

Path storeParentOf(const Path& recordFile);

/// These throw Error, naming the file.
Record loadRecord(const Path& file);
void saveRecord(const Path& file, const Record& record);

} // namespace approxcc::tuning
