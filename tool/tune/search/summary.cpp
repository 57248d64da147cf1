#include "tune/search/summary.h"

#include "support/error.h"
#include "tune/search/choice.h"

#include <llvm/ADT/STLExtras.h>

namespace approxcc::tuning {
namespace {

std::string describeSpeed(const Record& record, const Measurement& measurement) {
  return text("{0}, speed-up {1:f2}", describeTime(measurement.time()), record.speedUp(measurement));
}

std::string describeError(const Record& record, const Measurement& measurement) {
  return "error " + record.describeError(measurement.error) +
         (measurement.worstField.empty() ? "" : " in " + measurement.worstField);
}

/// The trial that differs from this one only by fixed shares of warps in the place of doubt.
const MeasuredMix* baselineOf(const Record& record, const Mix& mix) {
  const auto found = llvm::find_if(record.trials, [&](const MeasuredMix& trial) {
    return trial.mix != mix &&
           llvm::all_of(llvm::zip_equal(record.regions, mix, trial.mix), [](const auto& each) {
             const auto& [region, chosen, other] = each;
             return chosen == other ||
                    (region.options[other].baselineOf == region.options[chosen].arithmetic &&
                     region.options[other].exactShare == region.options[chosen].exactShare);
           });
  });
  return found == record.trials.end() ? nullptr : &*found;
}

/// No approximate trial is within the budget.
std::string whyNoTrial(const Record& record, const Choice& choice) {
  const auto approximate = llvm::drop_begin(record.trials);
  const Measurement* closest = nullptr;
  for (const auto& [mix, measurement] : approximate)
    if (measurement.succeeded() && (closest == nullptr || measurement.error < closest->error))
      closest = &measurement;
  std::string lines;
  if (closest != nullptr) {
    lines = text("no trial {0}kept within the {1} that this budget allows; the closest had {2}\n",
                 record.isComplete ? "" : "before the time limit ",
                 record.describeError(record.margin * choice.budget), describeError(record, *closest));
    if (!closest->ignoreFlag.empty())
      lines += text("  if that is no result, as a timing is not, add {0}\n", closest->ignoreFlag);
  } else if (approximate.empty()) {
    lines = "there was no approximation to try\n";
  } else {
    lines =
        text("every approximate trial failed, the first so: {0}\n", approximate.begin()->measurement.failure);
  }
  for (const RegionSpace& region : record.regions)
    if (!region.obstacle.empty()) lines += text("  {0}: {1}\n", region.name, region.obstacle);
  return lines;
}

std::string describeChoice(const Record& record, const Choice& choice) {
  const MeasuredMix& trial = record.trials[choice.trial];
  if (choice.vetoed)
    return text("all exact, because the best trial's {0} on the --validate run; give that command as a "
                "--run, and validate on another\n",
                record.describeVeto(choice));
  if (eligibleTrials(record, choice.budget).size() == 1)
    return "all exact, because " + whyNoTrial(record, choice);
  if (choice.trial == 0) return "all exact, because no trial within the budget is measurably faster\n";

  std::string lines = describeMeasurement(record, trial.measurement);
  if (trial.measurement.validationError)
    lines += text(" ({0} on the --validate run)", record.describeError(*trial.measurement.validationError));
  if (trial.measurement.exactShare) lines += text(", {0:P} of calls exact", *trial.measurement.exactShare);
  lines += "\n";
  for (const auto& [region, option] : llvm::zip_equal(record.regions, trial.mix))
    lines += text("  {0}: {1}\n", region.name, region.options[option].label);
  if (const std::optional<double> gain = trial.measurement.validationSpeedUp)
    lines += text("  on the --validate run: speed-up {0:f2}{1}\n", *gain,
                  *gain <= 1 ? "; if its inputs lie outside those of --run, make it a --run too" : "");
  if (const std::optional<double> time = trial.measurement.strayTime)
    lines += text("  with {0:P0} of calls out of range: {1}\n", kStrayShare,
                  describeSpeed(record, {.times = {*time}}));
  if (const MeasuredMix* baseline = baselineOf(record, trial.mix))
    lines += text("  with a fixed share of warps instead of doubt: {0}\n",
                  describeMeasurement(record, baseline->measurement));
  return lines;
}

} // namespace

std::string describeTime(double seconds) {
  if (seconds >= 1) return text("{0:f2} s", seconds);
  return seconds >= 1e-3 ? text("{0:f2} ms", seconds * 1e3) : text("{0:f1} us", seconds * 1e6);
}

std::string describeMeasurement(const Record& record, const Measurement& measurement) {
  if (!measurement.succeeded())
    return "skipped: " + measurement.failure +
           (measurement.printed.empty() ? "" : ": " + measurement.printed);
  return describeSpeed(record, measurement) + ", " + describeError(record, measurement);
}

std::string summarise(const Record& record, std::string_view fate) {
  const Measurement& exact = record.trials.front().measurement;
  const auto failures =
      llvm::count_if(record.trials, [](const MeasuredMix& trial) { return !trial.measurement.succeeded(); });
  std::string lines = text("{0} on {1}{2}{3}; errors are {4}\n", countOf(record.trials.size() - 1, "trial"),
                           record.gpu, failures == 0 ? "" : text(", of which {0} failed", failures),
                           record.isComplete ? "" : ", until the time limit", record.measure);
  lines += text("exact: {0}{1}\n", describeTime(exact.time()),
                record.isEndToEnd ? ", own noise " + record.describeError(exact.error) : "");
  if (const auto& fastMath = record.fastMath)
    lines += text("--use_fast_math: {0}\n", record.isEndToEnd || !fastMath->succeeded()
                                                ? describeMeasurement(record, *fastMath)
                                                : describeSpeed(record, *fastMath));
  else
    lines += "--use_fast_math: not measured, because the time limit came first\n";
  if (record.isPremature())
    return lines +
           text("nothing is {0}, because the time limit came before the first approximate trial\n", fate);
  for (const auto& [index, choice] : llvm::enumerate(record.choices))
    lines += text("budget {0}{1}: {2}", record.describeError(choice.budget),
                  index == record.selected ? text(" ({0})", fate) : "", describeChoice(record, choice));
  return lines;
}

} // namespace approxcc::tuning
