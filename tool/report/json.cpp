#include "support/json.h"
#include "ir/wording.h"
#include "report/report.h"
#include "technique/catalogue.h"

#include <llvm/ADT/StringExtras.h>

namespace approxcc::report {
namespace {

using llvm::json::OStream;

constexpr int kVersion = 1;

/// Nests the text of a file that has a format of its own.
void writeFileText(OStream& json, llvm::StringRef key, llvm::StringRef contents, std::size_t depth) {
  writeRaw(json, key, llvm::join(llvm::split(contents.rtrim(), '\n'), "\n" + std::string(2 * depth, ' ')));
}

void writeTuning(OStream& json, const Tuning& tuning) {
  tuning::Record record = tuning.record;
  const tuning::Choice& choice = record.choices[record.selected];
  const tuning::MeasuredMix& chosen = record.trials[choice.trial];
  writeAmount(json, "speed_up", record.speedUp(chosen.measurement));
  writeAmount(json, "error", chosen.measurement.error);
  writeAmount(json, "budget", choice.budget);
  writeAmount(json, "exact_share", record.exactShare(chosen));
  writeText(json, "caveat", tuning.caveat);
  for (tuning::RegionSpace& region : record.regions) llvm::for_each(region.options, tuning::dropModel);
  writeFileText(json, "record", printRecord(record), 3);
}

void writeExcerpt(OStream& json, const Excerpt& excerpt) {
  std::string original;
  std::string rewritten;
  std::size_t first = 0;
  for (const LinePair& pair : excerpt.lines) {
    if (pair.original) original += pair.original->text + "\n";
    if (pair.rewritten) rewritten += pair.rewritten->text + "\n";
    if (pair.original && first == 0) first = pair.original->number;
  }
  writeText(json, "file", excerpt.file);
  json.attribute("line", first);
  writeText(json, "original", original);
  writeText(json, "rewritten", rewritten);
}

void writeModel(OStream& json, const RegionReport& report) {
  json.attribute(report.model->technique().names.name, report.model->label());
  json.attribute("in_use", report.isApproximated());
  report.model->writeMeasurements(json);
}

void writeRegion(OStream& json, const RegionReport& report) {
  const Region& region = report.region;
  const SharedApproximation& used = report.status.setting.approximation;
  const Technique& technique = used ? used->technique() : firstTechniqueFor(region);
  const auto nameOfValue = [](const Value& value) { return value.name; };
  writeText(json, "name", region.name);
  writeText(json, "signature", region.signature);
  writeText(json, "file", region.location.file);
  json.attribute("line", region.location.line);
  json.attribute("kind", technique.names.name);
  writeTexts(json, "inputs", llvm::map_range(region.inputs, nameOfValue));
  writeTexts(json, "outputs", llvm::map_range(region.outputs, nameOfValue));
  writeTexts(json, "metrics",
             llvm::map_range(region.outputs, [](const Output& output) { return nameOf(output.metric); }));
  writeText(json, "state", nameOf(report.status.state));
  writeText(json, "reason", report.status.reason);
  writeText(json, "remedy", report.status.remedy);
  writeText(json, "runs_as", report.method);
  writeAmount(json, "budget", region.budget);
  if (report.tuned) writeAmount(json, "tuned_budget", report.tuned->budget);
  if (report.status.setting.kernel())
    writeAmount(json, text("{0}_error", technique.names.name), used->heldOutError(0, metricOf(region)));
  writeObjects(json, "facts", report.facts, [](OStream& stream, const Fact& fact) {
    writeText(stream, "label", fact.first);
    writeText(stream, "text", fact.second);
  });
  if (report.model) json.attributeObject("model", [&] { writeModel(json, report); });
  json.attributeObject("source", [&] { writeExcerpt(json, report.source); });
}

std::vector<Statistics> withoutCalls(std::vector<Statistics> statistics) {
  for (Statistics& region : statistics) region.auditedCalls = region.outsideCalls = {};
  return statistics;
}

} // namespace

std::string printJson(const Report& report) {
  return printVersioned(kVersion, [&](OStream& json) {
    writeTexts(json, "files", report.files);
    writeTexts(json, "warnings", report.warnings);
    writeObjects(json, "tunings", report.tunings, writeTuning);
    if (!report.statistics.empty())
      writeFileText(json, "statistics", printStatistics(withoutCalls(report.statistics)), 1);
    writeObjects(json, "regions", report.regions, writeRegion);
    writeObjects(json, "changes", report.changes, writeExcerpt);
    writeTexts(json, "commands", report.commands);
  });
}

} // namespace approxcc::report
