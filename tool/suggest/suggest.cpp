#include "suggest/suggest.h"

#include "suggest/appraisal.h"
#include "suggest/gathering.h"
#include "suggest/listing.h"
#include "suggest/users_build.h"
#include "tune/bench/targets.h"

namespace approxcc {

Inputs withFiles(Inputs inputs) {
  if (!inputs.files.empty()) return inputs;
  if (inputs.buildDirectory.empty())
    throw UsageError("name the CUDA sources, or their build with -p BUILD_DIR");
  for (const CompileCommand& command : readCompilationDatabase(inputs.buildDirectory))
    if (const std::string file = displayPath(command.file);
        isRegularFile(file) && !llvm::is_contained(inputs.files, file))
      inputs.files.push_back(file);
  if (inputs.files.empty())
    fail("the compile_commands.json of {0} compiles no CUDA source", inputs.buildDirectory);
  return inputs;
}

std::string clausesFor(const TuneArguments& arguments) {
  constexpr double kLoosest = 0.2;
  const Measure measure = measureOf(arguments);
  const MetricTraits& traits = traitsOf(measure.metric);
  const double budget = arguments.error.empty() || traits.hasUnit
                            ? kDefaultBudget
                            : budgetsOf("--error", arguments.error, measure.metric).front();
  const double shown = std::stod(withDigits(std::min(budget, kLoosest), 3));
  std::string clauses = text("error({0})", spellBudget(Metric::L2, shown));

  Metric metric =
      arguments.isEndToEnd() && measure.metric != Metric::MaxAbs ? measure.metric : kDefaultMetric;
  if (metric == Metric::Mismatch || !traitsOf(metric).isForRegions) metric = Metric::L2;
  if (metric != kDefaultMetric) clauses += text(" metric({0})", nameOf(metric));
  if (measure.floor && traits.isRelative) clauses += text(" floor({0})", shortestDigits(*measure.floor));
  return clauses;
}

void suggest(const Inputs& given, const TuneArguments& arguments, Reporter& reporter) {
  if (!arguments.runs.empty()) checkArguments(arguments);
  const std::string clauses = clausesFor(arguments);
  const Inputs inputs = withFiles(given);
  const std::vector<Source> sources = describeSources(inputs);
  if (sources.empty()) fail("none of the files is a CUDA source");
  const TemporaryDirectory folder;
  const Draft draft(folder.path());

  KernelSurvey survey;
  if (!arguments.runs.empty()) {
    const UsersBuild build(arguments.build, sources);
    try {
      survey = surveyKernels(inputs, {.runs = arguments.runs, .build = build.forTrials()}, sources.front(),
                             findLibraryCalls(sources), draft);
    } catch (const Error&) {
      UsersBuild::afterFailure([&] { build.restore(); });
      throw;
    }
    build.restore();
  }
  Outlook outlook = gatherCandidates(sources, survey, reporter);
  appraise(outlook, inputs, clauses, draft);
  llvm::outs() << (arguments.json ? listAsJson(outlook) : listAsText(outlook));
}

} // namespace approxcc
