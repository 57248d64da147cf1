#include "pipeline/status.h"

#include "pipeline/gain.h"
#include "pipeline/matrix.h"
#include "pipeline/sample_cache.h"
#include "pipeline/tuned_program.h"
#include "quality/measure.h"
#include "store/store.h"
#include "support/error.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>

namespace approxcc {
namespace {

/// In the order of State.
constexpr std::array<std::string_view, 6> kStateNames = {"approximated", "exact", "over-budget",
                                                         "unfitted",     "stale", "refused"};

Status noGain(const std::string& reason) {
  return {.state = State::Exact, .reason = reason, .remedy = "--approx-force approximates it all the same"};
}

/// Other flags may give another fingerprint, and so a model that this build cannot use.
constexpr const char* kSameFlags = "with the build's flags after '--' or from -p BUILD_DIR";

std::string fitRemedy(const std::string& source) {
  return text("run 'approxcc fit {0}', {1}", source, kSameFlags);
}

std::string describeBudget(const Region& region) {
  return describeError(region.outputs.empty() ? Metric::L2 : region.outputs.front().metric, region.budget);
}

bool meetsBudget(const Candidate& model, const Region& region) {
  for (std::size_t i = 0; i < region.outputs.size(); ++i) {
    const double error = heldOutError(model, i, region.outputs[i].metric);
    if (error < 0 || error > region.budget) return false;
  }
  return true;
}

Status statusOfVariant(const Region& region, const Variant& variant, const std::string& source, bool force) {
  const Fit& fit = variant.fit;
  if (fit.outcome == Outcome::Exact) return noGain(fit.reason);
  if (fit.outcome == Outcome::OverBudget)
    return {.state = State::OverBudget,
            .reason = fit.reason,
            .remedy = "raise its error(), narrow its ranges, or annotate a smoother part of the code"};

  const Candidate& model = fit.candidates[*fit.choice];
  if (!meetsBudget(model, region))
    return {.state = State::OverBudget,
            .reason = text("its stored model's error, {0}, is over the budget of {1}",
                           describeErrors(model, region), describeBudget(region)),
            .remedy = fitRemedy(source)};
  if (const auto reason = whyNoGain(region, model); reason && variant.forced && !force)
    return noGain(*reason);
  return {.state = State::Approximated, .model = model};
}

/// Nothing where --approx-force sets the choice aside.
std::optional<Status> statusOfTuned(const TunedChoice& tuned, bool force) {
  if (force && tuned.setting.isExact() && !tuned.isHeldByBudget) return std::nullopt;
  if (!force && !tuned.setting.isExact() && tuned.speedUp < 1)
    return noGain(text("it was tuned under --approx-force, and made the program slower on {0}", tuned.gpu));
  Status status = statusOf(tuned.setting);
  status.reason = tuned.reason;
  status.tuned = tuned;
  if (tuned.isHeldByBudget) status.remedy = "'approxcc tune --select' chooses for another budget";
  return status;
}

Status statusWithoutVariant(const Region& region, const SampleCache& samples, const std::string& source,
                            bool isStale) {
  Status status{.state = isStale ? State::Stale : State::Unfitted,
                .reason = isStale ? "its stored models are for other code or clauses" : "it has no model"};
  const auto obstacle = whyNotSampled(region);
  const auto failure = samples.samplingFailure();
  if (samples.measuredFile() || (!obstacle && !failure)) {
    status.remedy = fitRemedy(source);
    status.isFittable = true;
  } else if (obstacle) {
    status.reason += ", and " + *obstacle;
    status.remedy =
        text("{0}run 'approxcc profile {1} --run COMMAND' and then 'approxcc fit {1}', {2}",
             region.hostSource.empty() ? "" : "give each input a range() clause, or ", source, kSameFlags);
  } else {
    status.reason = "cannot sample it: " + *failure;
    status.remedy = text("narrow its ranges, or run 'approxcc profile {0} --run COMMAND'; "
                         "'approxcc fit {0}' tries again",
                         source);
  }
  return status;
}

void checkTuned(const TunedChoice& tuned, const Region& region) {
  parseMetric(tuned.metric);
  if (tuned.setting.isExact()) return;
  if (tuned.setting.model.has_value() != (region.kind == RegionKind::Network))
    fail("its tuned choice is for another kind of region");
  if (tuned.setting.model) checkFits(*tuned.setting.model, region);
  if (tuned.error > tuned.budget) fail("its tuned choice is over the budget that it was tuned for");
}

/// The file, with the region's variant checked against the region.
RegionFile loadChecked(const StoreEntry& entry, const Region& region) {
  RegionFile file = entry.load();
  const auto found = file.variants.find(region.fingerprint);
  if (found == file.variants.end()) return file;
  const Variant& variant = found->second;
  try {
    if (variant.fit.choice) checkFits(variant.fit.candidates[*variant.fit.choice], region);
    checkMatrixVariant(region, variant);
    if (variant.tuned) checkTuned(*variant.tuned, region);
  } catch (const Error& error) {
    fail("cannot use {0}: {1}", entry.file().string(), error.what());
  }
  return file;
}

} // namespace

std::string_view nameOf(State state) { return kStateNames[static_cast<std::size_t>(state)]; }

Status statusOf(const Setting& setting) {
  return {.state = setting.isExact() ? State::Exact : State::Approximated,
          .model = setting.model,
          .isDeferred = setting.isDeferred,
          .matrix = setting.matrix};
}

std::optional<Status> statusOfTarget(const Region& region) {
  // Generated code fills tensor-core fragments in the layout that Turing brought.
  constexpr int kOldestTarget = 750;
  const int target = region.origin.architecture;
  if (target == 0 || target >= kOldestTarget) return std::nullopt;
  return Status{.state = State::Exact,
                .reason = text("this code is for sm_{0}, and approxcc's needs sm_75 or later", target / 10)};
}

Status statusOf(const Region& region, const std::string& source, const Options& options) {
  if (region.refusal) return {.state = State::Refused, .reason = region.refusal->message};
  if (options.off) return {.state = State::Exact, .reason = "--approx-off is set"};
  if (std::optional<Status> status = statusOfTarget(region)) return *status;

  const StoreEntry entry(region, options.store);
  RegionFile file;
  try {
    file = loadChecked(entry, region);
  } catch (const Error& error) {
    return {.reason = error.what(), .remedy = "restore that file, or delete it to fit the region again"};
  }
  const auto found = file.variants.find(region.fingerprint);
  const bool isStored = found != file.variants.end();
  if (isStored && found->second.fit.outcome == Outcome::Unlaunched)
    return {.state = State::Exact,
            .reason = "this instantiation was never launched in the profile",
            .remedy = "to approximate it, profile a run that launches it"};
  if (isStored && found->second.tuned && !changeSince(found->second.tuned->program, region.origin))
    if (std::optional<Status> status = statusOfTuned(*found->second.tuned, options.force)) return *status;
  if (region.kind == RegionKind::Matrix) return matrixStatus(region, entry, file, source, options.force);
  if (const auto reason = whyNoGain(region); reason && !options.force) return noGain(*reason);

  // An unforced fit never tried the networks that cost more than the exact code.
  if (isStored && found->second.fit.outcome != Outcome::Unfitted &&
      (found->second.fit.choice || found->second.forced || !options.force))
    return statusOfVariant(region, found->second, source, options.force);
  return statusWithoutVariant(region, SampleCache(region, entry), source, hasEarlierCode(region, file));
}

std::vector<Status> statusesOf(const TranslationUnit& unit,
                               const std::function<Status(const Region&)>& resolve) {
  // An outer region runs all that its inner ones run, so it comes first and spares them their fits.
  std::vector<std::size_t> order(unit.regions.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {},
                    [&](std::size_t i) { return std::pair(-std::ssize(unit.regions[i].innerPragmas), i); });

  std::vector<Status> statuses(unit.regions.size());
  std::map<std::size_t, std::string> outerNames;
  const auto isInner = [&](const Region& region) {
    return !region.refusal && outerNames.contains(region.site.pragma);
  };
  for (const std::size_t i : order) {
    const Region& region = unit.regions[i];
    if (isInner(region)) continue;
    statuses[i] = resolve(region);
    if (statuses[i].state != State::Approximated) continue;
    for (const std::size_t inner : region.innerPragmas)
      if (inner != region.site.pragma) outerNames.emplace(inner, displayName(region));
  }
  for (const std::size_t i : order)
    if (isInner(unit.regions[i]))
      statuses[i] = {.state = State::Exact,
                     .reason = text("it is part of '{0}', which is approximated as a whole",
                                    outerNames[unit.regions[i].site.pragma])};
  return statuses;
}

Diagnostic explain(const Region& region, const Status& status) {
  Diagnostic diagnostic = region.refusal.value_or(Diagnostic{.location = region.location});
  diagnostic.severity = status.state == State::Exact ? Severity::Remark : Severity::Warning;
  diagnostic.message = text("'{0}' stays exact: {1}", displayName(region), status.reason);
  if (!status.remedy.empty()) diagnostic.notes.push_back({region.location, status.remedy});
  return diagnostic;
}

std::string describeModel(const Region& region, const Candidate& model) {
  std::string description = text("{0}, held-out error {1}, budget {2}", describeNetwork(model),
                                 describeErrors(model, region), describeBudget(region));
  if (model.exactShare > 0) description += text(", {0:P} of calls exact", model.exactShare);
  if (model.exactWarps > 0) description += text(", {0:P} of warps exact", model.exactWarps);
  return description;
}

std::string describeTuning(const TunedChoice& tuned) {
  const Metric metric = parseMetric(tuned.metric);
  return text("error {0} of a budget of {1} ({2}), speed-up {3:f2} on {4}",
              formatQuality(metric, tuned.error), formatQuality(metric, tuned.budget), tuned.measure,
              tuned.speedUp, tuned.gpu);
}

bool meetsPragma(const Region& region, const Variant& variant, const Setting& setting) {
  if (setting.model) return meetsBudget(*setting.model, region);
  if (setting.matrix.empty()) return true;
  if (!variant.matrix) return false;
  const PrecisionError& error = variant.matrix->errorOf(matrixSettingNamed(setting.matrix).precision);
  return std::max(error.choosing, error.heldOut) <= region.budget;
}

bool hasEarlierCode(const Region& region, const RegionFile& file) {
  return !file.variants.contains(region.fingerprint) && llvm::any_of(file.variants, [&](const auto& other) {
    return region.site.instantiationTest.empty() || other.second.signature == region.signature;
  });
}

std::optional<TunedChoice> storedTunedChoice(const Region& region, const Path& store) {
  try {
    return region.refusal ? std::nullopt : StoreEntry(region, store).variant().value_or(Variant()).tuned;
  } catch (const Error&) {
    // The region's state says what is wrong with the file.
    return std::nullopt;
  }
}

std::optional<std::string> endedTuning(const Region& region, const Path& store) {
  const std::optional<TunedChoice> tuned = storedTunedChoice(region, store);
  const auto change = tuned ? changeSince(tuned->program, region.origin) : std::nullopt;
  if (!change) return std::nullopt;
  return text(
      "its choice is looser than its pragma, and holds only for the program that was tuned, but {0}; it goes "
      "by its pragma's {1} until 'approxcc tune' is run again, or 'approxcc fit' drops the choice",
      *change, describeBudget(region));
}

std::optional<std::string> lapsedTuning(const Region& region, const Path& store) {
  if (region.refusal) return std::nullopt;
  std::optional<std::string> lapsed = endedTuning(region, store);
  if (lapsed) return lapsed;
  try {
    const RegionFile file = StoreEntry(region, store).load();
    for (const auto& [fingerprint, variant] : file.variants) {
      if (!variant.tuned || variant.signature != region.signature) continue;
      if (fingerprint == region.fingerprint) return std::nullopt;
      lapsed = text("other code or clauses were tuned for a budget of {0} ({1}), but it goes by its pragma's "
                    "{2} until 'approxcc tune' is run again",
                    formatQuality(parseMetric(variant.tuned->metric), variant.tuned->budget),
                    variant.tuned->measure, describeBudget(region));
    }
  } catch (const Error&) {
    // The region's state says what is wrong with the file.
    return std::nullopt;
  }
  return lapsed;
}

std::string displayName(const Region& region) {
  if (region.site.instantiationTest.empty() || region.signature.empty()) return region.name;
  const std::string scoped = "::" + region.signature;
  const auto hasName = [&](char next) { return llvm::StringRef(scoped).contains("::" + region.name + next); };
  // A signature lacks the name that a `name()` clause gave.
  return hasName('<') || hasName('(') ? region.signature : text("{0} in {1}", region.name, region.signature);
}

} // namespace approxcc
