#include "tune/bench/gpu_bench.h"

#include "tune/search/summary.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace approxcc {
namespace {

using namespace tuning;

constexpr int kFirstRuns = 2;
/// Two times whose noise is over this share call for a third.
constexpr double kSteadyNoise = 0.02;
/// Runs of each trial in one round of repeats. They come in turns where that needs no build.
constexpr int kRepeatedTurns = 2;
constexpr int kRepeatedRuns = 4;

bool hasModel(const TrialPlan& plan) {
  return llvm::any_of(plan.settings, [](const auto& each) { return each.second.model(); });
}

} // namespace

TrialPlan timingPlan(const Space& space, const Mix& mix) {
  TrialPlan plan{.purpose = Purpose::Time};
  for (const auto& [region, option] : llvm::zip_equal(space, mix))
    if (option != kExact) plan.settings[region.key] = region.options[option].setting;
  return plan;
}

TrialPlan auditPlan(const Space& space, const Mix& mix) {
  TrialPlan plan = timingPlan(space, mix);
  plan.purpose = Purpose::Audit;
  // One build then serves both schedules.
  for (auto& [key, setting] : plan.settings)
    if (setting.model()) setting.isDeferred = false;
  return plan;
}

TrialPlan fastMathPlan() { return {.purpose = Purpose::Time, .usesFastMath = true}; }

Measurement GpuBench::time(const Program& program) {
  try {
    Measurement measurement;
    parts.meter.measure(program, kFirstRuns, measurement);
    if (measurement.timeNoise() > kSteadyNoise * measurement.time())
      parts.meter.measure(program, 1, measurement);
    return measurement;
  } catch (const TrialFailure& failure) {
    return failure.measurement();
  }
}

bool GpuBench::needsAudit(const Mix& mix) const {
  if (parts.record.isEndToEnd) return false;
  return llvm::any_of(llvm::enumerate(parts.record.regions, mix), [&](const auto& each) {
    const auto& [index, region, option] = each;
    return region.options[option].setting.model() &&
           !regionErrors.contains({index, region.options[option].arithmetic});
  });
}

void GpuBench::learn(const Audit& audited, const Mix& mix, RegionErrors& errors) const {
  for (const auto& [index, region, option] : llvm::enumerate(parts.record.regions, mix)) {
    if (!region.options[option].setting.model()) continue;
    const auto found = audited.errors.find(parts.subjects[index].region().fingerprint);
    errors[{index, region.options[option].arithmetic}] =
        found == audited.errors.end() ? region.options[option].error : found->second;
  }
}

/// The error of a region that is a whole kernel is the one that its profile measured.
double GpuBench::regionError(const Mix& mix, const RegionErrors& errors) const {
  double largest = 0;
  for (const auto& [index, region, option] : llvm::enumerate(parts.record.regions, mix)) {
    const auto found = errors.find({index, region.options[option].arithmetic});
    const double error = found != errors.end() ? found->second : region.options[option].error;
    largest = std::max(largest, error * parts.goal.amplifications[index]);
  }
  return largest;
}

void GpuBench::show(const MeasuredMix& trial, bool isCached) {
  llvm::errs() << text("approxcc: trial {0}{1}: {2}\n    {3}\n", ++trialCount,
                       isCached ? ", from the cache" : "", parts.record.describe(trial.mix),
                       describeMeasurement(parts.record, trial.measurement));
}

std::vector<MeasuredMix> GpuBench::measure(const Space& space, const std::vector<Mix>& mixes) {
  std::vector<MeasuredMix> trials;
  std::vector<TrialPlan> plans;
  std::vector<const Mix*> planned;
  for (const Mix& mix : mixes) {
    if (const auto cached = parts.cache.find(parts.builder.identify(timingPlan(space, mix)))) {
      show(trials.emplace_back(mix, *cached), true);
      continue;
    }
    plans.push_back(timingPlan(space, mix));
    if (needsAudit(mix)) plans.push_back(auditPlan(space, mix));
    planned.resize(plans.size(), &mix);
  }

  Measurement measurement;
  parts.builder.forEach(plans, parts.deadline, [&](std::size_t index, const Program& program) {
    const Mix& mix = *planned[index];
    try {
      if (plans[index].purpose == Purpose::Time)
        measurement = time(program);
      else if (measurement.succeeded() && needsAudit(mix))
        learn(audit(program, parts.meter.runCommands(), true, scratch), mix, regionErrors);
    } catch (const TrialFailure& failure) {
      measurement = failure.measurement();
    }
    if (index + 1 < plans.size() && planned[index + 1] == &mix) return;
    if (!parts.record.isEndToEnd && measurement.succeeded())
      measurement.error = regionError(mix, regionErrors);
    parts.cache.save(parts.builder.identify(timingPlan(space, mix)), measurement);
    show(trials.emplace_back(mix, measurement), false);
  });
  return trials;
}

void GpuBench::repeat(const Space& space, const std::vector<MeasuredMix*>& trials) {
  const bool takesTurns = parts.builder.keepsPrograms();
  std::vector<TrialPlan> plans;
  for (int turn = 0; turn < (takesTurns ? kRepeatedTurns : 1); ++turn)
    for (const MeasuredMix* trial : trials) plans.push_back(timingPlan(space, trial->mix));
  llvm::errs() << text("approxcc: running {0} trials again\n", trials.size());

  parts.builder.forEach(plans, parts.deadline, [&](std::size_t index, const Program& program) {
    Measurement& measurement = trials[index % trials.size()]->measurement;
    if (!measurement.succeeded()) return;
    try {
      parts.meter.measure(program, takesTurns ? 1 : kRepeatedRuns, measurement);
    } catch (const TrialFailure& failure) {
      if (plans[index].settings.empty()) fail("with every region exact, {0}", failure.what());
      measurement = failure.measurement();
    }
    parts.cache.save(parts.builder.identify(plans[index]), measurement);
  });
}

void GpuBench::stress(const Space& space, const std::vector<MeasuredMix*>& trials) {
  std::vector<TrialPlan> plans;
  std::vector<MeasuredMix*> planned;
  for (MeasuredMix* trial : trials) {
    TrialPlan plan = timingPlan(space, trial->mix);
    if (trial->measurement.strayTime || !hasModel(plan)) continue;
    for (auto& [key, setting] : plan.settings) setting.strayShare = setting.model() ? kStrayShare : 0;
    plans.push_back(std::move(plan));
    planned.push_back(trial);
  }
  if (plans.empty()) return;
  llvm::errs() << text("approxcc: timing {0} with {1:P0} of calls exact\n", countOf(plans.size(), "finalist"),
                       kStrayShare);
  parts.builder.forEach(plans, parts.deadline, [&](std::size_t index, const Program& program) {
    auto& [mix, measurement] = *planned[index];
    if (const Measurement stressed = time(program); stressed.succeeded())
      measurement.strayTime = stressed.time();
    parts.cache.save(parts.builder.identify(timingPlan(space, mix)), measurement);
  });
}

std::optional<Measurement> GpuBench::measureFastMath() {
  const std::string identity = parts.builder.identify(fastMathPlan());
  std::optional<Measurement> measurement = parts.cache.find(identity);
  if (!measurement)
    parts.builder.forEach({fastMathPlan()}, parts.deadline, [&](std::size_t, const Program& program) {
      parts.cache.save(identity, measurement.emplace(time(program)));
    });
  return measurement;
}

void GpuBench::addOtherRegions(MeasuredMix& trial) {
  TrialPlan plan = timingPlan(parts.record.regions, trial.mix);
  plan.buildsOthers = true;
  for (const RegionSpace& region : parts.record.regions) plan.settings.try_emplace(region.key);
  parts.builder.forEach({plan}, Deadline(), [&](std::size_t, const Program& program) {
    try {
      // The others' gain is not this tuning's.
      const Measurement alone = trial.measurement;
      parts.meter.measure(program, 1, trial.measurement);
      trial.measurement.times = alone.times;
      trial.measurement.kernels = alone.kernels;
    } catch (const TrialFailure& failure) {
      trial.measurement = failure.measurement();
    }
  });
  llvm::errs() << text("approxcc: with the other regions, {0}\n    {1}\n", parts.record.describe(trial.mix),
                       describeMeasurement(parts.record, trial.measurement));
}

void GpuBench::validate(const Program& program, MeasuredMix& trial) {
  try {
    if (parts.record.isEndToEnd) return parts.meter.validate(program, trial.measurement);
    RegionErrors errors;
    learn(audit(program, {parts.meter.validateCommand()}, true, scratch), trial.mix, errors);
    trial.measurement.validationError = regionError(trial.mix, errors);
  } catch (const TrialFailure& failure) {
    llvm::errs() << text("approxcc: warning: with {0}, {1}\n", parts.record.describe(trial.mix),
                         failure.what());
    trial.measurement.validationError = HUGE_VAL;
  }
}

void GpuBench::examine(const std::vector<MeasuredMix*>& chosen, bool validates) {
  const Space& space = parts.record.regions;
  std::vector<TrialPlan> plans;
  std::vector<MeasuredMix*> planned;
  for (MeasuredMix* trial : chosen) {
    const bool hasModels = hasModel(timingPlan(space, trial->mix));
    // An audit knows only of models.
    if (!validates || (!parts.record.isEndToEnd && !hasModels)) continue;
    plans.push_back((parts.record.isEndToEnd ? timingPlan : auditPlan)(space, trial->mix));
    planned.push_back(trial);
  }
  parts.builder.forEach(plans, Deadline(), [&](std::size_t index, const Program& program) {
    validate(program, *planned[index]);
  });

  planned = chosen;
  std::erase_if(planned, [&](const MeasuredMix* trial) { return !hasModel(timingPlan(space, trial->mix)); });
  plans.clear();
  for (const MeasuredMix* trial : planned) plans.push_back(auditPlan(space, trial->mix));
  parts.builder.forEach(plans, parts.deadline, [&](std::size_t index, const Program& program) {
    try {
      planned[index]->measurement.exactShare =
          audit(program, parts.meter.runCommands(), false, scratch).exactShare;
    } catch (const TrialFailure& failure) {
      llvm::errs() << text("approxcc: note: cannot count the calls that run exactly: {0}\n", failure.what());
    }
  });
}

} // namespace approxcc
