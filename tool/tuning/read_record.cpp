#include "quality/measure.h"
#include "store/members.h"
#include "store/migration.h"
#include "store/store.h"
#include "support/error.h"
#include "training/fit.h"
#include "tuning/record_json.h"
#include "tuning/variable_values.h"

#include <algorithm>
#include <cmath>

namespace approxcc::tuning {
namespace {

using namespace members;
using llvm::json::Object;
using llvm::json::Value;

Option readOption(const Object& object) {
  return {.label = readText(object, "label"),
          .arithmetic = readText(object, "arithmetic"),
          .schedule = readText(object, "schedule"),
          .cost = readAmount(object, "cost"),
          .error = readAmount(object, "error"),
          .exactShare = readAmount(object, "exact_share"),
          .baselineOf = readText(object, "baseline_of"),
          .setting = readSetting(object)};
}

RegionSpace readRegion(const Object& object, std::size_t regionCount) {
  RegionSpace region{.key = readText(object, "key"),
                     .name = readText(object, "name"),
                     .budget = readAmount(object, "budget"),
                     .obstacle = readText(object, "obstacle")};
  for (const Value& option : readList(object, "options"))
    region.options.push_back(readOption(asObject(option, "options")));
  if (region.options.empty() || !region.options[kExact].setting.isExact())
    fail("a region's first option is not the exact code");
  for (const Value& inner : readList(object, "inner"))
    region.inner.push_back(asIndex(&inner, "inner", regionCount));
  return region;
}

MeasuredMix readTrial(const Object& object, const Space& space) {
  MeasuredMix trial{.measurement = readMeasurement(object)};
  const llvm::json::Array& mix = readList(object, "mix");
  if (mix.size() != space.size()) fail("a 'mix' does not have one option for each region");
  for (const auto& [option, region] : llvm::zip_equal(mix, space))
    trial.mix.push_back(asIndex(&option, "mix", region.options.size()));
  return trial;
}

Choice readChoice(const Object& object, const std::vector<MeasuredMix>& trials) {
  Choice choice{.budget = readAmount(object, "budget"),
                .trial = asIndex(object.get("trial"), "trial", trials.size())};
  if (!trials[choice.trial].measurement.succeeded()) fail("a choice names a trial that failed");
  if (const Value* vetoed = object.get("vetoed"); vetoed != nullptr && !vetoed->getAsNull())
    choice.vetoed = asIndex(vetoed, "vetoed", trials.size());
  return choice;
}

/// Version 1 kept calls, what commands printed, and the values of their variables.
void removeQuotations(Record& record) {
  for (RegionSpace& region : record.regions) {
    region.obstacle = withoutQuotations(region.obstacle);
    for (Option& option : region.options)
      if (option.setting.model) removeWorstCalls(*option.setting.model);
  }
  for (MeasuredMix& trial : record.trials)
    trial.measurement.failure = withoutQuotations(trial.measurement.failure);
  if (record.fastMath) record.fastMath->failure = withoutQuotations(record.fastMath->failure);
  removeVariableValues(record);
}

} // namespace

Measurement readMeasurement(const Object& object) {
  const auto* ending = std::ranges::find(kEndingNames, readText(object, "ending"));
  if (ending == kEndingNames.end()) fail("'ending' is not one that a trial can have");
  Measurement measurement{.ending = static_cast<Ending>(ending - kEndingNames.begin()),
                          .failure = readText(object, "failure")};
  if (!measurement.succeeded()) return measurement;
  for (const Value& time : readList(object, "times")) measurement.times.push_back(asAmount(time, "times"));
  if (measurement.times.empty() ||
      llvm::any_of(measurement.times, [](double time) { return std::isinf(time); }))
    fail("'times' is not a list of durations");
  measurement.error = readAmount(object, "error");
  measurement.worstField = object.getString("worst_field").value_or("");
  measurement.ignoreFlag = object.getString("ignore_flag").value_or("");
  measurement.validationError = readOptionalAmount(object, "validation_error");
  measurement.exactShare = readOptionalAmount(object, "exact_share");
  return measurement;
}

Record parseRecord(const std::string& contents, const Path& storeParent) {
  const Object object = readVersionedObject(contents, kRecordVersion);
  Record record{.command = readText(object, "command"),
                .gpu = readText(object, "gpu"),
                .clock = readText(object, "clock"),
                .measure = readText(object, "measure"),
                .metric = readText(object, "metric"),
                .isEndToEnd = readFlag(object, "end_to_end"),
                .margin = readAmount(object, "margin"),
                .isForced = readFlag(object, "forced"),
                .isComplete = readFlag(object, "complete"),
                .program = readProgramCode(object, storeParent)};
  if (std::ranges::count(kMetrics, record.metric, &MetricTraits::name) == 0)
    fail("'metric' is not the name of a metric");
  if (record.margin > 1) fail("'margin' is over 1");
  for (const Value& note : readList(object, "notes"))
    record.notes.push_back(note.getAsString().value_or("").str());

  const llvm::json::Array& regions = readList(object, "regions");
  for (const Value& region : regions)
    record.regions.push_back(readRegion(asObject(region, "regions"), regions.size()));
  for (const Value& trial : readList(object, "trials"))
    record.trials.push_back(readTrial(asObject(trial, "trials"), record.regions));
  if (record.trials.empty() || approximatedCount(record.trials.front().mix) != 0 ||
      !record.trials.front().measurement.succeeded())
    fail("its first trial is not a measurement of the exact program");
  if (const Object* fastMath = object.getObject("fast_math")) record.fastMath = readMeasurement(*fastMath);

  for (const Value& choice : readList(object, "choices"))
    record.choices.push_back(readChoice(asObject(choice, "choices"), record.trials));
  record.selected = asIndex(object.get("selected"), "selected", record.choices.size());
  if (object.getInteger("version") == 1) removeQuotations(record);
  return record;
}

Path recordFile(const Path& regionFile, const std::string& name) {
  return regionFile.parent_path() / "tuning" / name;
}

Path storeParentOf(const Path& recordFile) { return recordFile.parent_path().parent_path().parent_path(); }

void saveRecord(const Path& file, const Record& record) {
  writeFile(file, printRecord(record, storeParentOf(file)));
}

Record loadRecord(const Path& file) {
  try {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(file, ignored)) fail("there is no such file");
    if (std::filesystem::file_size(file, ignored) > kMaxRegionFileBytes)
      fail("it is larger than {0} MiB", kMaxRegionFileBytes >> 20);
    return parseRecord(readFile(file), storeParentOf(file));
  } catch (const Error& cause) {
    fail("cannot use {0}: {1}", file.string(), cause.what());
  }
}

} // namespace approxcc::tuning
