#include "store/stored_file.h"
#include "store/tuning/record.h"
#include "store/tuning/variable_values.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace approxcc::tuning {
namespace {

void checkIndices(const Record& record) {
  const auto checkIndex = [](std::size_t index, const char* member, const auto& items) {
    if (index >= items.size()) fail("'{0}' is not an index below {1}", member, items.size());
  };
  for (const RegionSpace& region : record.regions)
    for (const std::size_t inner : region.inner) checkIndex(inner, "inner", record.regions);
  for (const MeasuredMix& trial : record.trials) {
    if (trial.mix.size() != record.regions.size()) fail("a 'mix' does not have one option for each region");
    for (const auto& [option, region] : llvm::zip_equal(trial.mix, record.regions))
      checkIndex(option, "mix", region.options);
  }
  if (record.trials.empty() || approximatedCount(record.trials.front().mix) != 0 ||
      !record.trials.front().measurement.succeeded())
    fail("its first trial is not a measurement of the exact program");
  for (const Choice& choice : record.choices) {
    checkIndex(choice.trial, "trial", record.trials);
    checkIndex(choice.vetoed.value_or(0), "vetoed", record.trials);
    if (!record.trials[choice.trial].measurement.succeeded()) fail("a choice names a trial that failed");
  }
  checkIndex(record.selected, "selected", record.choices);
}

bool readKernels(const json::Value& value, KernelTimes& kernels, json::Path path) {
  const auto isDuration = [](double seconds) { return seconds > 0 && std::isfinite(seconds); };
  return fromJSON(value, kernels, path) &&
         require(llvm::all_of(llvm::make_second_range(kernels), isDuration), path, "expected durations");
}

} // namespace

bool mapMembers(Members& map, LeftExact& code) {
  return map("name", code.name) && map("place", code.place) && map("reason", code.reason);
}

bool mapMembers(Members& map, Option& option) {
  return map("label", option.label) && map("arithmetic", option.arithmetic) &&
         map("schedule", option.schedule) && map("cost", option.cost, amount) &&
         map("error", option.error, amount) && map("exact_share", option.exactShare, amount) &&
         map("baseline_of", option.baselineOf) && mapMembers(map, option.setting);
}

bool mapMembers(Members& map, RegionSpace& region) {
  return map("key", region.key) && map("name", region.name) && map("budget", region.budget, amount) &&
         map("obstacle", region.obstacle) && map("inner", region.inner) && map("options", region.options) &&
         map.require(!region.options.empty() && region.options[kExact].setting.isExact(), "options",
                     "expected the exact code first");
}

bool mapMembers(Members& map, Measurement& measurement) {
  if (!map("ending", measurement.ending, oneOf(kEndingNames)) || !map("failure", measurement.failure))
    return false;
  const auto isFinite = [](double time) { return std::isfinite(time); };
  return !measurement.succeeded() ||
         (map("times", measurement.times, arrayOf(amount)) &&
          map.require(!measurement.times.empty() && llvm::all_of(measurement.times, isFinite), "times",
                      "expected durations") &&
          map("error", measurement.error, amount) && map.ifPresent("worst_field", measurement.worstField) &&
          map.ifPresent("ignore_flag", measurement.ignoreFlag) &&
          map.ifPresent("validation_error", measurement.validationError, optionalAmount) &&
          map.ifPresent("validation_speed_up", measurement.validationSpeedUp, optionalAmount) &&
          map.ifPresent("exact_share", measurement.exactShare, optionalAmount) &&
          map.ifPresent("stray_seconds", measurement.strayTime, optionalAmount) &&
          map.ifPresent("kernels", measurement.kernels, readKernels));
}

bool mapMembers(Members& map, MeasuredMix& trial) {
  return map("mix", trial.mix) && mapMembers(map, trial.measurement);
}

bool mapMembers(Members& map, Choice& choice) {
  return map("budget", choice.budget, amount) && map("trial", choice.trial) && map("vetoed", choice.vetoed);
}

Record parseRecord(const std::string& contents, const Path& storeParent) {
  const json::Value value = parseStoredFile(contents, kRecordVersion);
  Record record;
  readMembers(value, [&](Members& map) {
    return map("command", record.command) && map("gpu", record.gpu) && map("clock", record.clock) &&
           map("measure", record.measure) && map("metric", record.metric) &&
           map("end_to_end", record.isEndToEnd) && map("margin", record.margin, amount) &&
           map.require(record.margin <= 1, "margin", "expected no more than 1") &&
           map("forced", record.isForced) && map("complete", record.isComplete) &&
           map("notes", record.notes) && mapProgramCode(map, record.program, storeParent) &&
           map("regions", record.regions) && map("trials", record.trials) &&
           map("fast_math", record.fastMath) && map("choices", record.choices) &&
           map("selected", record.selected) &&
           map.ifPresent("other_kernels", record.otherKernels, readKernels) &&
           map.ifPresent("left_exact", record.leftExact);
  });
  checkIndices(record);
  if (versionOf(value) == 1) removeVariableValues(record);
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
    if (!isPresent(file)) fail("there is no such file");
    return parseRecord(readStoredFile(file), storeParentOf(file));
  } catch (const Error& cause) {
    fail("cannot use {0}: {1}", file.string(), cause.what());
  }
}

} // namespace approxcc::tuning
