#include "pipeline/planner.h"

#include "pipeline/fitting.h"
#include "pipeline/matrix.h"
#include "rewrite/deferred.h"
#include "support/error.h"

#include <algorithm>
#include <chrono>

namespace approxcc {
namespace {

/// A build tool notes the time a little before this process starts.
constexpr std::chrono::seconds kStartMargin(1);

Diagnostic notTuned(const Region& region, const std::string& reason) {
  return {.location = region.location,
          .message = text("'{0}' is not tuned: {1}", displayName(region), reason)};
}

} // namespace

Planner::Planner(Options options, Reporter& reporter)
    : options(std::move(options)), reporter(reporter), start(FileTime::clock::now() - kStartMargin) {}

std::vector<Path> Planner::dependencies(const TranslationUnit& unit) const {
  std::vector<Path> files;
  for (const Region& region : unit.regions) {
    if (region.refusal) continue;
    llvm::append_range(files, StoreEntry(region, options.store).createDependencies(start));
    if (const std::optional<TunedChoice> tuned = storedTunedChoice(region, options.store))
      for (const auto& [file, hash] : tuned->program.files)
        if (std::error_code ignored; std::filesystem::exists(file, ignored)) files.push_back(file);
  }
  return files;
}

std::vector<Plan> Planner::plan(const AnalysedPass& pass) {
  const std::vector<Status> statuses =
      statusesOf(pass.unit, [&](const Region& region) { return resolve(region, pass); });
  std::vector<Plan> plans;
  for (const Region& region : pass.unit.regions) {
    const Status& status = statuses[plans.size()];
    if (status.state != State::Approximated) reporter.report(explain(region, status));
    plans.push_back(planOf(pass.unit, region, status));
  }
  return plans;
}

std::vector<Plan> Planner::planTrial(const AnalysedPass& pass, const TrialPlan& trial) {
  const TranslationUnit& unit = pass.unit;
  if (trial.purpose == Purpose::Record) return planRecording(unit);
  const std::vector<Status> statuses = statusesOf(unit, [&](const Region& region) {
    const auto found = trial.settings.find(trialKey(region));
    if (region.refusal || statusOfTarget(region)) return statusOf(Setting());
    if (found != trial.settings.end()) return statusOf(found->second);
    return trial.buildsOthers ? resolve(region, pass) : statusOf(Setting());
  });
  std::vector<Plan> plans;
  plans.reserve(statuses.size());
  for (const Region& region : unit.regions) plans.push_back(planOf(unit, region, statuses[plans.size()]));
  return plans;
}

Plan Planner::planOf(const TranslationUnit& unit, const Region& region, const Status& status) const {
  if (!status.matrix.empty()) return matrixPlan(StoreEntry(region, options.store), status.matrix);
  if (!status.model) return KeepExact{};
  return NetworkPlan{.candidate = *status.model,
                     .fallback = status.isDeferred.value_or(favoursDeferring(unit, region, *status.model))
                                     ? Fallback::Deferred
                                     : Fallback::InPlace,
                     .isControlled = options.control};
}

std::vector<Plan> Planner::planRecording(const TranslationUnit& unit) {
  std::vector<Plan> plans;
  for (const Region& region : unit.regions) {
    if (region.refusal) reporter.report(explain(region, statusOf(region, unit.mainFile, options)));
    plans.push_back(region.refusal || statusOfTarget(region) ? Plan(KeepExact{}) : Plan(RecordCalls{}));
  }
  return plans;
}

Status Planner::resolve(const Region& region, const AnalysedPass& pass) {
  if (region.refusal) return statusOf(region, pass.unit.mainFile, options);
  const StoreEntry entry(region, options.store);
  if (std::optional<Status> status = statusOfTarget(region)) return *status;
  if (const auto ended = endedTuning(region, options.store)) reporter.report(notTuned(region, *ended));
  // Each source is a part of the tuned program, or is not.
  const std::pair key(entry.file(), region.fingerprint + region.origin.mainFile);
  if (const auto known = resolved.find(key); known != resolved.end()) return known->second;

  Status status = statusOf(region, pass.unit.mainFile, options);
  if (status.isFittable && !options.strict) status = fit(region, pass, status);
  if (status.lacksVariant() && !options.strict) entry.noteBuiltUnfitted();
  return resolved[key] = status;
}

Status Planner::fit(const Region& region, const AnalysedPass& pass, Status status) {
  const auto current = [&] { return statusOf(region, pass.unit.mainFile, options); };
  try {
    const FileLock lock = StoreEntry(region, options.store).lockForFitting();
    // Another compile may have done the work while this one waited.
    status = current();
    if (!status.isFittable) return status;
    const FitRequest request{
        .hostCompiler = pass.hostCompiler, .canDefer = canDefer(pass.unit, region), .latestDate = start};
    for (const Diagnostic& warning : fitAndStore(region, options, request)) reporter.report(warning);
  } catch (const Error& error) {
    status = current();
    if (!status.isFittable) return status;
    return {.state = status.state,
            .reason = text("cannot fit it: {0}", error.what()),
            .remedy = text("once that is mended, {0}; code that does not run on the CPU needs 'approxcc "
                           "profile --run' first",
                           status.remedy)};
  }
  status = current();
  if (const auto lapsed = lapsedTuning(region, options.store); lapsed && status.state == State::Approximated)
    reporter.report(notTuned(region, *lapsed));
  if (status.state == State::Approximated)
    reporter.report(
        {.severity = Severity::Remark,
         .location = region.location,
         .message = text(
             "'{0}' is approximated: {1}", displayName(region),
             status.model ? describeModel(region, *status.model)
                          : describeMatrixChoice(region, StoreEntry(region, options.store), status.matrix))});
  return status;
}

} // namespace approxcc
