#include "cli/commands.h"
#include "ir/measure.h"
#include "report/gather.h"
#include "support/error.h"
#include "support/shell.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace approxcc {
namespace {

using Words = std::vector<std::string>;

/// Where a page goes that would otherwise fill a terminal.
constexpr const char* kDefaultPage = "approxcc-report.html";

std::string commandLine(const char* subcommand, const Inputs& inputs, const Words& options = {}) {
  Words words = {"approxcc", subcommand};
  llvm::append_range(words, inputs.files);
  llvm::append_range(words, options);
  if (!inputs.buildDirectory.empty()) words.insert(words.end(), {"-p", inputs.buildDirectory});
  if (!inputs.nvccFlags.empty() || !inputs.ownFlags.empty()) words.emplace_back("--");
  llvm::append_range(words, inputs.nvccFlags);
  llvm::append_range(words, inputs.ownFlags);
  return joinWords(words);
}

/// The commands that made the store's choices, and then this one.
Words reproducingCommands(const report::Report& report, const Inputs& inputs,
                          const ReportArguments& arguments) {
  Words commands;
  for (const report::Tuning& tuning : report.tunings) {
    const tuning::Record& record = tuning.record;
    commands.push_back(record.command);
    const std::string budget = spellBudget(record.metric, record.choices[record.selected].budget);
    if (record.selected != 0) commands.push_back(commandLine("tune", inputs, {"--select", budget}));
  }
  const auto isFitted = [](const report::RegionReport& region) {
    return region.model || region.isApproximated();
  };
  const auto wasProfiled = [&](const report::RegionReport& region) {
    return isFitted(region) && !canSampleRanges(region.region);
  };
  if (report.tunings.empty() && llvm::any_of(report.regions, wasProfiled))
    commands.push_back(commandLine("profile", inputs, {"--run", "COMMAND"}));
  if (report.tunings.empty() && llvm::any_of(report.regions, isFitted))
    commands.push_back(commandLine("fit", inputs));

  Words options;
  if (!arguments.statistics.empty()) options.emplace_back("--stats");
  llvm::append_range(options, arguments.statistics);
  if (arguments.json) options.emplace_back("--json");
  if (!arguments.output.empty()) options.insert(options.end(), {"-o", arguments.output});
  commands.push_back(commandLine("report", inputs, options));
  return commands;
}

/// Statistics from before an edit say nothing of the region that the page shows beside them.
void warnOfOtherCode(report::Report& report) {
  for (const Statistics& counted : report.statistics) {
    const auto hasName = [&](const report::RegionReport& each) { return each.region.name == counted.name; };
    const auto hasCode = [&](const report::RegionReport& each) {
      return each.region.fingerprint == counted.fingerprint;
    };
    if (llvm::any_of(report.regions, hasName) && llvm::none_of(report.regions, hasCode))
      report.warnings.push_back(text(
          "the statistics of '{0}' with the fingerprint {1} are of other code or clauses than these files "
          "have now",
          counted.name, counted.fingerprint));
  }
}

void checkOverwritesNoInput(const report::Report& report, const ReportArguments& arguments) {
  Words read = report.files;
  llvm::append_range(read, arguments.statistics);
  for (const report::RegionReport& region : report.regions) read.push_back(region.source.file);
  for (const std::string& file : read)
    if (isSameFile(arguments.output, file)) fail("-o would overwrite {0}, which the report reads", file);
}

void writeReport(const report::Report& report, const ReportArguments& arguments) {
  const bool isOnlyStatistics = report.files.empty();
  std::string contents;
  std::string output = arguments.output;
  if (arguments.json) {
    contents = isOnlyStatistics ? printStatistics(report.statistics) : printJson(report);
  } else if (isOnlyStatistics && output.empty()) {
    contents = report::printStatisticsAsText(report.statistics);
  } else {
    contents = printPage(report);
    if (output.empty() && llvm::outs().is_displayed()) output = kDefaultPage;
  }
  if (output.empty() || output == "-") {
    llvm::outs() << contents;
    return;
  }
  writeFile(output, contents);
  if (arguments.output.empty()) llvm::errs() << text("approxcc: wrote {0}\n", output);
}

} // namespace

int runReport(const Inputs& inputs, const ReportArguments& arguments) {
  if (inputs.files.empty() && arguments.statistics.empty())
    throw UsageError("FILE or --stats is required; see 'approxcc report --help'");
  const std::vector<Statistics> statistics =
      readStatistics({arguments.statistics.begin(), arguments.statistics.end()});
  Reporter reporter(llvm::errs(), inputs.options().strict);
  report::Report report =
      inputs.files.empty() ? report::Report() : gatherReport(analyseSources(inputs, reporter));
  report.files = inputs.files;
  report.statistics = statistics;
  if (!inputs.files.empty() && report.regions.empty())
    report.warnings.emplace_back("there is no region; mark one with '#pragma approx'");
  if (!arguments.statistics.empty() && statistics.empty())
    report.warnings.emplace_back("the statistics hold no region");
  warnOfOtherCode(report);
  report.commands = reproducingCommands(report, inputs, arguments);

  checkOverwritesNoInput(report, arguments);
  writeReport(report, arguments);
  llvm::outs().flush();
  for (const std::string& warning : report.warnings) llvm::errs() << text("approxcc: note: {0}\n", warning);
  int status = 0;
  for (const Statistics& region : statistics) {
    if (!region.isOverBudget()) continue;
    llvm::errs() << text("approxcc: '{0}' is over its budget\n", region.name);
    status = 1;
  }
  return status;
}

} // namespace approxcc
