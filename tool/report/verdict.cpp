#include "ir/wording.h"
#include "report/document.h"
#include "report/wording.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace approxcc::report {
namespace {

using tuning::Choice;
using tuning::MeasuredMix;
using tuning::Record;

std::string describeValidation(const Record& record, const Choice& choice) {
  const auto& error = record.trials[choice.vetoed.value_or(choice.trial)].measurement.validationError;
  if (!error) return "not run";
  return std::isfinite(*error) ? record.describeError(*error) : "failed";
}

std::string describeFastMath(const Record& record, const tuning::Measurement& measured) {
  if (!measured.succeeded()) return "failed: " + measured.failure;
  return factor(record.speedUp(measured)) +
         (record.isEndToEnd ? ", with an error of " + record.describeError(measured.error) : "");
}

Block tunedVerdict(const Tuning& tuning) {
  const Record& record = tuning.record;
  const Choice& choice = record.choices[record.selected];
  const MeasuredMix& chosen = record.trials[choice.trial];
  const tuning::Measurement& exact = record.trials.front().measurement;
  const tuning::Measurement& measured = chosen.measurement;

  Block block;
  block.headlines = {
      {"Speed-up",
       {factor(record.speedUp(measured))},
       choice.trial == 0 ? text("Exact code is the choice: {0} on {1}", duration(exact.time()), record.gpu)
                         : text("{0} instead of {1}, on {2}", duration(measured.time()),
                                duration(exact.time(), measured.time()), record.gpu)},
      {"Error", errorCell(record.describeError(measured.error), measured.error, choice.budget),
       text("Budget {0}: {1}", record.describeError(choice.budget), record.measure)},
      {"Run exactly",
       {percentage(record.exactShare(chosen))},
       choice.trial == 0     ? "All calls"
       : measured.exactShare ? "Of the approximated regions' calls, counted on the GPU"
                             : "Expected from the samples, in the approximated region with the most"}};

  if (!tuning.caveat.empty()) block.warnings.push_back(tuning.caveat);
  if (choice.vetoed)
    block.warnings.push_back(text(
        "The fastest choice ({0}) did not hold on the validation run, where its {1}, so all stays exact.",
        record.describe(record.trials[*choice.vetoed].mix), record.describeVeto(choice)));
  if (!record.isComplete)
    block.warnings.emplace_back("The time limit ended the search, so there may be a faster choice.");

  block.facts = {{"Choice", record.describe(chosen.mix)},
                 {"Timed", record.clock == "run" ? "the whole run" : "the kernels of the annotated files"}};
  if (measured.strayTime)
    block.facts.emplace_back(text("With {0:P0} of calls out of range", tuning::kStrayShare),
                             text("{0:f3} ms against {1:f3} ms on the tuning's data, and {2:f3} ms exact",
                                  1e3 * *measured.strayTime, 1e3 * measured.time(), 1e3 * exact.time()));
  if (!measured.worstField.empty()) block.facts.emplace_back("Largest error in", measured.worstField);
  if (measured.validationError && !choice.vetoed)
    block.facts.emplace_back("Validation",
                             describeValidation(record, choice) + " on a run that the search never saw");
  if (measured.validationSpeedUp)
    block.facts.emplace_back("Speed-up on that run", factor(*measured.validationSpeedUp));
  if (record.isEndToEnd)
    block.facts.emplace_back("Noise", exact.error == 0
                                          ? "two exact runs give the same result"
                                          : "two exact runs differ by " + record.describeError(exact.error));
  if (const auto& fast = record.fastMath)
    block.facts.emplace_back("--use_fast_math alone", describeFastMath(record, *fast));
  for (const std::string& note : record.notes) block.facts.emplace_back("Note", note);
  return block;
}

/// An output's error, and the region that it belongs to.
struct RegionError {
  const RegionReport* report = nullptr;
  Metric metric = Metric::L2;
  double error = 0;

  [[nodiscard]] double load() const { return error / report->region.budget; }
  [[nodiscard]] Cell cell() const {
    return errorCell(describeError(metric, error), error, report->region.budget);
  }
};

/// Of the approximated region's outputs, the one with the largest error.
std::optional<RegionError> largestError(const RegionReport& report) {
  if (!report.isApproximated()) return std::nullopt;
  std::optional<RegionError> largest;
  for (const auto& [index, output] : llvm::enumerate(report.region.outputs))
    if (const double error = report.status.setting.approximation->heldOutError(index, output.metric);
        !largest || error > largest->error)
      largest = {&report, output.metric, error};
  return largest;
}

Block untunedVerdict(const Report& report) {
  Block block;
  block.headlines = {{"Speed-up", {"not measured", Tone::Muted}, "approxcc tune measures it on your GPU"},
                     {"Error", {"none"}, "No region is approximated"},
                     {"Run exactly", {"100%"}, "All calls"}};
  std::optional<RegionError> worst;
  double exactShare = 0;
  std::size_t approximated = 0;
  bool hasModel = false;
  for (const RegionReport& region : report.regions) {
    if (!region.isApproximated()) continue;
    ++approximated;
    if (const auto error = largestError(region); error && (!worst || error->load() > worst->load()))
      worst = error;
    exactShare = std::max(exactShare, region.status.setting.approximation->exactShare);
    hasModel = hasModel || region.model;
  }
  if (approximated == 0) return block;

  block.headlines[1] = {"Error", worst->cell(),
                        text("Budget {0}: {1} of {2}{3}",
                             describeError(worst->metric, worst->report->region.budget),
                             nameOf(worst->metric), worst->report->name,
                             approximated > 1 ? ", the region closest to its budget" : "")};
  block.headlines[2] = {"Run exactly",
                        {percentage(exactShare)},
                        text("Of the {0}{1}",
                             hasModel ? "calls inside the domain" : "outputs of the profiled launches",
                             approximated > 1 ? ", in the region with the most" : "")};
  block.caption =
      "These are each region's own errors, measured on samples. The program may amplify or damp them.";
  return block;
}

Block overview(const std::vector<RegionReport>& regions) {
  Block block{.grid = {.columns = {"Region", "State", "Runs as", ">Its own error", ">Its own budget"}}};
  for (const RegionReport& report : regions) {
    const std::optional<RegionError> error = largestError(report);
    Cell shown = error ? error->cell() : Cell{};
    // Tuning overrides the pragma's budget, so being over it is no fault.
    if (report.tuned) shown = {shown.text};
    block.grid.rows.push_back({{report.name},
                               stateCell(report),
                               {report.isApproximated() ? report.method : "exact code"},
                               shown,
                               {report.region.refusal ? "" : describeBudget(report.region)}});
  }
  return block;
}

bool hasFixedShare(const Record& record, const tuning::Mix& mix) {
  return llvm::any_of(llvm::enumerate(mix), [&](const auto& each) {
    return !record.regions[each.index()].options[each.value()].baselineOf.empty();
  });
}

Chart trialChart(const Record& record) {
  const Choice& choice = record.choices[record.selected];
  Series within{"trial", "within the budget"};
  Series over{"over", "over the budget"};
  Series fixed{"fixed", "a fixed share of exact warps"};
  Series baselines{"baseline", "exact builds"};
  Series chosen{"chosen", "the choice"};
  double fastest = 1;
  const auto pointOf = [&](const tuning::Measurement& measured, const std::string& what,
                           const std::string& label) {
    const double speedUp = record.speedUp(measured);
    fastest = std::max(fastest, speedUp);
    return Point{measured.error, speedUp,
                 text("{0}\n{1}, error {2}", what, factor(speedUp), record.describeError(measured.error)),
                 label};
  };
  for (const auto& [index, trial] : llvm::enumerate(record.trials)) {
    if (!trial.measurement.succeeded()) continue;
    const std::string what = record.describe(trial.mix);
    if (index == choice.trial)
      chosen.points.push_back(pointOf(trial.measurement, what, factor(record.speedUp(trial.measurement))));
    else if (index == 0)
      baselines.points.push_back(pointOf(trial.measurement, what, "exact"));
    else if (hasFixedShare(record, trial.mix))
      fixed.points.push_back(pointOf(trial.measurement, what, ""));
    else
      (trial.measurement.error <= choice.budget ? within : over)
          .points.push_back(pointOf(trial.measurement, what, ""));
  }
  if (record.isEndToEnd && record.fastMath && record.fastMath->succeeded())
    baselines.points.push_back(pointOf(*record.fastMath, "--use_fast_math", "fast math"));

  constexpr double kWideRange = 8;
  return {.x = {.title = "error: " + record.measure,
                .label = [&record](double error) { return record.describeError(error); },
                .isLogarithmic = true},
          .y = {.title = "speed-up",
                .label = factor,
                .isLogarithmic = fastest > kWideRange,
                .covers = {0.9, 1.1}},
          .series = {baselines, over, fixed, within, chosen},
          .rules = {{true, choice.budget, "budget " + record.describeError(choice.budget)}},
          .isLarge = true};
}

Block choicesBlock(const Record& record) {
  Block block{.heading = "The best choice at each budget",
              .grid = {.columns = {">Budget", ">Speed-up", ">Error", ">Validation", ">Run exactly", "Choice"},
                       .markedRow = record.selected},
              .caption = text("A choice may use {0} of its budget. 'approxcc tune --select BUDGET' switches "
                              "to another, without a GPU.",
                              percentage(record.margin))};
  for (const Choice& choice : record.choices) {
    const MeasuredMix& trial = record.trials[choice.trial];
    block.grid.rows.push_back({{record.describeError(choice.budget)},
                               {factor(record.speedUp(trial.measurement))},
                               {record.describeError(trial.measurement.error)},
                               {describeValidation(record, choice), choice.vetoed ? Tone::Bad : Tone::Plain},
                               {percentage(record.exactShare(trial))},
                               {record.describe(trial.mix)}});
  }
  return block;
}

Block allTrialsBlock(const Record& record) {
  const double chosenTime = record.trials[record.choices[record.selected].trial].measurement.time();
  Block block{.heading = "All trials",
              .isFolded = true,
              .grid = {.columns = {">Speed-up", ">Median time", ">Runs", ">Error", "Trial", "Failure"},
                       .markedRow = record.choices[record.selected].trial}};
  for (const auto& [mix, measured] : record.trials) {
    std::vector<Cell>& row = block.grid.rows.emplace_back(block.grid.columns.size());
    row[4] = {record.describe(mix)};
    if (!measured.succeeded()) {
      row[5] = {
          text("{0}: {1}", tuning::kEndingNames[static_cast<std::size_t>(measured.ending)], measured.failure),
          Tone::Bad};
      continue;
    }
    row[0] = {factor(record.speedUp(measured))};
    row[1] = {duration(measured.time(), chosenTime)};
    row[2] = {grouped(measured.times.size())};
    row[3] = {record.describeError(measured.error)};
  }
  return block;
}

Section trialSection(const Record& record) {
  const auto failed =
      llvm::count_if(record.trials, [](const MeasuredMix& trial) { return !trial.measurement.succeeded(); });
  return {.title = "Speed against error",
          .subtitle = counted(record.trials.size() - 1, "trial") +
                      (failed > 0 ? text(", of which {0} failed", failed) : ""),
          .blocks = {{.charts = {trialChart(record)}}, choicesBlock(record), allTrialsBlock(record)}};
}

} // namespace

std::vector<Section> verdictSections(const Report& report) {
  Section verdict{.title = "Verdict"};
  for (const Tuning& tuning : report.tunings) {
    verdict.blocks.push_back(tunedVerdict(tuning));
    if (report.tunings.size() > 1) verdict.blocks.back().heading = tuning.record.command;
  }
  if (report.tunings.empty()) verdict.blocks.push_back(untunedVerdict(report));
  llvm::append_range(verdict.blocks.front().warnings, report.warnings);
  if (!report.regions.empty()) verdict.blocks.push_back(overview(report.regions));

  std::vector<Section> sections = {verdict};
  for (const Tuning& tuning : report.tunings) {
    if (const std::optional<Section> time = timeSection(tuning.record)) sections.push_back(*time);
    sections.push_back(trialSection(tuning.record));
  }
  return sections;
}

} // namespace approxcc::report
