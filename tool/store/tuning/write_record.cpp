
#include "store/tuning/record.h"

#include <llvm/ADT/STLExtras.h>

namespace approxcc::tuning {
namespace {

using json::OStream;

/// What follows from the times is written too, for people and scripts.
void writeSpeed(OStream& stream, const Record& record, const Measurement& measurement) {
  if (!measurement.succeeded()) return;
  writeAmount(stream, "seconds", measurement.time());
  writeAmount(stream, "speed_up", record.speedUp(measurement));
}

void writeKernels(OStream& stream, llvm::StringRef member, const KernelTimes& kernels) {
  if (kernels.empty()) return;
  stream.attributeObject(member, [&] {
    for (const auto& [name, seconds] : kernels) writeAmount(stream, asUnicode(name), seconds);
  });
}

void writeChoice(OStream& stream, const Record& record, const Choice& choice) {
  const MeasuredMix& trial = record.trials[choice.trial];
  writeAmount(stream, "budget", choice.budget);
  stream.attribute("trial", choice.trial);
  stream.attribute("vetoed", choice.vetoed);
  writeSpeed(stream, record, trial.measurement);
  if (trial.measurement.strayTime) writeAmount(stream, "stray_seconds", trial.measurement.strayTime);
  writeAmount(stream, "error", trial.measurement.error);
  writeText(stream, "worst_field", trial.measurement.worstField);
  writeAmount(stream, "validation_error", trial.measurement.validationError);
  if (const auto& gain = trial.measurement.validationSpeedUp)
    writeAmount(stream, "validation_speed_up", gain);
  writeAmount(stream, "exact_share", record.exactShare(trial));
  stream.attributeObject("settings", [&] {
    for (const auto& [region, option] : llvm::zip_equal(record.regions, trial.mix))
      writeText(stream, asUnicode(region.name), region.options[option].label);
  });
}

void writeOption(OStream& stream, const Option& option) {
  writeText(stream, "label", option.label);
  writeText(stream, "arithmetic", option.arithmetic);
  writeText(stream, "schedule", option.schedule);
  writeAmount(stream, "cost", option.cost);
  writeAmount(stream, "error", option.error);
  writeAmount(stream, "exact_share", option.exactShare);
  writeText(stream, "baseline_of", option.baselineOf);
  writeSetting(stream, option.setting);
}

void writeRegion(OStream& stream, const RegionSpace& region) {
  writeText(stream, "key", region.key);
  writeText(stream, "name", region.name);
  writeAmount(stream, "budget", region.budget);
  writeText(stream, "obstacle", region.obstacle);
  writeRaw(stream, "inner", inOneLine(region.inner));
  writeObjects(stream, "options", region.options, writeOption);
}

void writeRecord(OStream& stream, const Record& record, const Path& storeParent) {

  writeText(stream, "command", record.command);
  writeText(stream, "gpu", record.gpu);
  writeText(stream, "clock", record.clock);
  writeText(stream, "measure", record.measure);
  writeText(stream, "metric", nameOf(record.metric));
  stream.attribute("end_to_end", record.isEndToEnd);
  writeAmount(stream, "margin", record.margin);
  stream.attribute("forced", record.isForced);
  stream.attribute("complete", record.isComplete);
  writeTexts(stream, "notes", record.notes);
  writeProgramCode(stream, record.program, storeParent);
  stream.attribute("selected", record.selected);
  writeObjects(stream, "choices", record.choices,
               [&](OStream& out, const Choice& choice) { writeChoice(out, record, choice); });

  const auto writeResult = [&](const Measurement& measurement) {
    writeMeasurement(stream, measurement);
    writeSpeed(stream, record, measurement);
  };
  if (record.fastMath)
    stream.attributeObject("fast_math", [&] { writeResult(*record.fastMath); });
  else
    stream.attribute("fast_math", nullptr);
  writeObjects(stream, "trials", record.trials, [&](OStream& out, const MeasuredMix& trial) {
    writeRaw(out, "mix", inOneLine(trial.mix));
    writeResult(trial.measurement);
  });
  writeObjects(stream, "regions", record.regions, writeRegion);
  writeKernels(stream, "other_kernels", record.otherKernels);
  if (!record.leftExact.empty()) writeObjects(stream, "left_exact", record.leftExact, writeLeftExact);
}

} // namespace

void writeLeftExact(OStream& stream, const LeftExact& code) {
  writeText(stream, "name", code.name);
  writeText(stream, "place", code.place);
  writeText(stream, "reason", code.reason);
}

void writeMeasurement(OStream& stream, const Measurement& measurement) {
  writeText(stream, "ending", kEndingNames[static_cast<std::size_t>(measurement.ending)]);
  writeText(stream, "failure", measurement.failure);
  if (!measurement.succeeded()) return;
  writeLines(stream, "times", measurement.times, [](double time) { return inOneLine(time); });
  writeAmount(stream, "error", measurement.error);
  if (!measurement.worstField.empty()) writeText(stream, "worst_field", measurement.worstField);
  if (!measurement.ignoreFlag.empty()) writeText(stream, "ignore_flag", measurement.ignoreFlag);
  if (measurement.validationError) writeAmount(stream, "validation_error", measurement.validationError);
  if (const auto& gain = measurement.validationSpeedUp) writeAmount(stream, "validation_speed_up", gain);
  if (measurement.exactShare) writeAmount(stream, "exact_share", measurement.exactShare);
  if (measurement.strayTime) writeAmount(stream, "stray_seconds", measurement.strayTime);
  writeKernels(stream, "kernels", measurement.kernels);
}

std::string printRecord(const Record& record, const Path& storeParent) {
  return printVersioned(kRecordVersion, [&](OStream& stream) { writeRecord(stream, record, storeParent); });
}

} // namespace approxcc::tuning
