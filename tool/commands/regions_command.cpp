#include "commands/commands.h"

#include "commands/selection.h"
#include "pipeline/matrix.h"
#include "pipeline/status.h"
#include "rewrite/deferred.h"
#include "store/members.h"
#include "store/store.h"
#include "support/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <set>

namespace approxcc {
namespace {

using members::writeAmount;
using members::writeText;

struct Listed {
  const TranslationUnit* unit;
  const Region* region;
  Status status;
  /// Empty if the store has no file for the region.
  Path storeFile;
  /// Empty unless it is a matrix region.
  std::vector<std::pair<std::string, std::string>> matrixFacts;
  std::optional<std::string> lapsedTuning;
};

Path existingStoreFile(const Region& region, const Options& options) {
  if (region.refusal) return {};
  const Path file = StoreEntry(region, options.store).file();
  std::error_code ignored;
  return std::filesystem::exists(file, ignored) ? file : Path();
}

std::vector<Listed> listRegions(const std::vector<Source>& sources) {
  std::vector<Listed> listed;
  std::set<std::pair<std::string, State>> seen;
  for (const Source& source : sources)
    for (const AnalysedPass& pass : source.passes) {
      const std::vector<Status> statuses = statusesOf(
          pass.unit, [&](const Region& region) { return statusOf(region, source.file, source.options); });
      for (const auto& [region, status] : llvm::zip(pass.unit.regions, statuses))
        if (source.covers(region) && seen.emplace(identityOf(region), status.state).second)
          listed.push_back({&pass.unit, &region, status, existingStoreFile(region, source.options),
                            matrixFacts(region, source.options.store),
                            lapsedTuning(region, source.options.store)});
    }
  return listed;
}

template <class Values> std::vector<std::string> namesOf(const Values& values) {
  std::vector<std::string> names;
  names.reserve(values.size());
  for (const Value& value : values) names.push_back(value.name);
  return names;
}

/// A refusal's cause lies at a line of its own.
std::string reasonOf(const Listed& listed) {
  const std::optional<Diagnostic>& refusal = listed.region->refusal;
  return refusal ? describe(refusal->location) + ": " + listed.status.reason : listed.status.reason;
}

/// Where the exact calls of a region that has a model run.
std::string fallbackOf(const Listed& listed) {
  if (!canDefer(*listed.unit, *listed.region)) return "in place";
  const Status& status = listed.status;
  if (status.isDeferred.value_or(favoursDeferring(*listed.unit, *listed.region, *status.model)))
    return "deferred";
  return status.isDeferred ? "in place, as tuned" : "in place, which is estimated to be faster";
}

std::vector<std::string> obstaclesToDeferring(const Listed& listed) {
  std::vector<std::string> obstacles;
  if (listed.region->refusal || listed.region->kind != RegionKind::Network) return obstacles;
  for (const Diagnostic& obstacle : whyNotDeferred(*listed.unit, *listed.region))
    obstacles.push_back(describe(obstacle.location) + ": " + obstacle.message);
  return obstacles;
}

void printLine(llvm::StringRef label, llvm::StringRef value) {
  if (!value.empty()) llvm::outs() << text("  {0,-9}{1}\n", label, value);
}

void printPlain(const Listed& listed) {
  const Region& region = *listed.region;
  llvm::outs() << text("{0}:{1}: {2}: {3}\n", region.location.file, region.location.line, displayName(region),
                       nameOf(listed.status.state));
  printLine("inputs", llvm::join(namesOf(region.inputs), ", "));
  printLine("outputs", llvm::join(namesOf(region.outputs), ", "));
  if (const std::optional<Candidate>& model = listed.status.model) {
    printLine("network", describeModel(region, *model));
    printLine("domain", llvm::join(llvm::map_range(model->domain, describeDomain), ", "));
    printLine("fallback", fallbackOf(listed));
    for (const std::string& obstacle : obstaclesToDeferring(listed)) printLine("in place", obstacle);
  }
  printLine("matrix", listed.status.matrix);
  for (const auto& [label, fact] : listed.matrixFacts) printLine(label, fact);
  if (listed.status.tuned) printLine("tuned", describeTuning(*listed.status.tuned));
  printLine("untuned", listed.lapsedTuning.value_or(""));
  printLine("reason", reasonOf(listed));
  if (region.refusal)
    for (const Note& note : region.refusal->notes)
      printLine("note", describe(note.location) + ": " + note.message);
  printLine("remedy", listed.status.remedy);
  if (!listed.storeFile.empty()) printLine("store", displayPath(listed.storeFile).string());
}

void writeModel(llvm::json::OStream& json, const Region& region, const Candidate& model) {
  json.attribute("network", describeNetwork(model));
  writeAmount(json, "exact_share", model.exactShare);
  writeAmount(json, "exact_warps", model.exactWarps);
  json.attribute("held_out_samples", model.heldOutSamples);
  json.attributeArray("errors", [&] {
    for (std::size_t i = 0; i < region.outputs.size(); ++i)
      json.object([&] {
        const Output& output = region.outputs[i];
        json.attribute("output", output.name);
        json.attribute("metric", std::string(nameOf(output.metric)));
        writeAmount(json, "error", heldOutError(model, i, output.metric));
      });
  });
}

void writeTuned(llvm::json::OStream& json, const TunedChoice& tuned) {
  writeAmount(json, "budget", tuned.budget);
  writeAmount(json, "error", tuned.error);
  writeText(json, "measure", tuned.measure);
  writeText(json, "metric", tuned.metric);
  writeAmount(json, "speed_up", tuned.speedUp);
  writeText(json, "gpu", tuned.gpu);
  writeText(json, "record", tuned.record);
}

void writeRegion(llvm::json::OStream& json, const Listed& listed) {
  const Region& region = *listed.region;
  writeText(json, "name", region.name);
  writeText(json, "signature", region.signature);
  writeText(json, "file", region.location.file);
  json.attribute("line", region.location.line);
  json.attribute("inputs", llvm::json::Array(namesOf(region.inputs)));
  json.attribute("outputs", llvm::json::Array(namesOf(region.outputs)));
  json.attribute("state", std::string(nameOf(listed.status.state)));
  writeText(json, "reason", reasonOf(listed));
  writeText(json, "remedy", listed.status.remedy);
  writeAmount(json, "budget", region.budget);
  if (listed.status.tuned) json.attributeObject("tuned", [&] { writeTuned(json, *listed.status.tuned); });
  if (region.kind == RegionKind::Matrix)
    json.attributeObject("matrix", [&] {
      writeText(json, "setting", listed.status.matrix);
      for (const auto& [label, fact] : listed.matrixFacts) writeText(json, label, fact);
    });
  if (listed.lapsedTuning) writeText(json, "untuned", *listed.lapsedTuning);
  json.attribute("fingerprint", region.fingerprint);
  writeText(json, "store_file", listed.storeFile);
  if (listed.status.model) json.attribute("deferred", fallbackOf(listed) == "deferred");
  json.attributeArray("not_deferred", [&] {
    for (const std::string& obstacle : obstaclesToDeferring(listed)) json.value(members::asUnicode(obstacle));
  });
  if (listed.status.model)
    json.attributeObject("model", [&] { writeModel(json, region, *listed.status.model); });
}

void printJson(const std::vector<Listed>& regions) {
  llvm::json::OStream json(llvm::outs(), /*IndentSize=*/2);
  json.object([&] {
    json.attributeArray("regions", [&] {
      for (const Listed& listed : regions) json.object([&] { writeRegion(json, listed); });
    });
  });
  llvm::outs() << "\n";
}

} // namespace

int runRegions(const Inputs& inputs, bool json) {
  Reporter reporter(llvm::errs(), inputs.options().strict);
  const std::vector<Source> sources = analyseSources(inputs, reporter);
  const std::vector<Listed> regions = listRegions(sources);
  if (json)
    printJson(regions);
  else if (regions.empty())
    llvm::errs() << "approxcc: there is no region; mark one with '#pragma approx'\n";
  else
    llvm::for_each(regions, printPlain);
  return 0;
}

} // namespace approxcc
