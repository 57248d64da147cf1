#include "tune/bench/option_finder.h"

#include "ir/exact_calls.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/installation.h"
#include "support/parallel.h"
#include "technique/catalogue.h"
#include "tune/search/options.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <cmath>

namespace approxcc {
namespace {

constexpr int kCacheVersion = 2;

/// Estimates can be wrong by this factor, so the tuner tries more than a compile would.
constexpr double kCostDoubt = 2;

/// Budgets within this factor give much the same model.
constexpr double kLikeBudgets = 1.4;
constexpr double kTightestBudget = 1e-13;
constexpr double kLoosestBudget = 0.2;

/// The rest of the time is for trials.
constexpr double kFittingTime = 0.5;

bool isForced(const Tunable& subject) { return subject.found().source->options.force; }

/// One profile of a whole kernel measures all its approximations. Calls need a fit for each budget.
bool isMeasured(const Tunable& subject) { return firstTechniqueFor(subject.region()).probe() != nullptr; }

bool isHeldByCallers(const Tunable& subject) {
  return !subject.coverage.withoutDifferences && !subject.coverage.withDifferences;
}

bool triesEveryTechnique(const Tunable& subject) {
  return isForced(subject) || isMeasured(subject) || subject.region().exactCost >= Gpu::kCalls.leastInDoubt;
}

std::vector<const Technique*> techniquesOf(const Tunable& subject) {
  const std::string& asked = subject.found().source->options.technique;
  auto techniques = triesEveryTechnique(subject)
                        ? promisingTechniques(subject.region(), asked, /*isForced=*/true)
                        : techniquesWorthATrial(subject.region(), asked);
  std::erase_if(techniques, [&](const Technique* one) { return one->whyNotOnTarget(subject.region()); });
  return techniques;
}

bool isFitted(const Tunable& subject) {
  return !isMeasured(subject) && !isHeldByCallers(subject) &&
         (triesEveryTechnique(subject) || !techniquesOf(subject).empty());
}

std::optional<double> costLimit(const Tunable& subject) {
  if (isForced(subject)) return std::nullopt;
  return std::max(kCostDoubt * subject.region().exactCost, Gpu::kCalls.cheapestNetwork);
}

/// With two digits, so that like requests find the same fit in the cache.
double budgetFor(const Region& region, double error) {
  double budget = error / kAverageMargin;
  if (!traitsOf(metricOf(region)).hasUnit) budget = std::clamp(budget, kTightestBudget, kLoosestBudget);
  return std::strtod(text("{0:E1}", budget).c_str(), nullptr);
}

std::string printFit(const Fitted& fit) {
  return printVersioned(kCacheVersion, [&](json::OStream& stream) { fit.write(stream); });
}

SharedFit loadFit(const Technique& technique, const Path& file, const Region& region) {
  try {
    SharedFit fit = technique.readFit(parseVersioned(readFile(file), kCacheVersion));
    for (const SharedApproximation& each : fit->approximations(region))
      std::ignore = technique.resolve(each, region, fit.get());
    return fit;
  } catch (const Error&) {
    return nullptr;
  }
}

/// Trials read the measurements from the store, so this brings them up to date with the profile.
Variant storeMeasurements(const FoundRegion& found, SampleSource& samples) {
  const Region& region = *found.region;
  const StoreEntry entry = found.entry();
  const FileLock lock = entry.lockForFitting();
  const SharedFit fit = firstTechniqueFor(region).fit(region, samples, {});
  Variant variant = entry.variant().value_or(Variant{.signature = region.signature});
  if (const Fitted* old = variant.fitBy(fit->technique()); old && printFit(*old) == printFit(*fit))
    return variant;
  variant = {.signature = variant.signature,
             .forced = variant.forced,
             .fits = {fit},
             .tuned = fit->approximations(region).empty() ? std::nullopt : variant.tuned};
  entry.save(variant);
  return variant;
}

} // namespace

OptionFinder::OptionFinder(const std::vector<Tunable>& subjects, const Deadline& deadline, Reporter& reporter)
    : subjects(subjects), deadline(deadline), reporter(reporter) {
  for (const Tunable& subject : subjects) samples.emplace_back(subject.found().samples(), SamplingOptions());
}

bool OptionFinder::needsProfile(std::size_t region) const {
  const Tunable& subject = subjects[region];
  return (isMeasured(subject) || isFitted(subject)) &&
         firstTechniqueFor(subject.region()).needsProfile(samples[region].cache);
}

bool OptionFinder::isWorthFitting(const Job& wanted) const {
  if (needsProfile(wanted.region) || !std::isnormal(wanted.budget)) return false;
  return llvm::none_of(done, [&](const Job& job) {
    if (job.region != wanted.region || job.technique != wanted.technique || !job.fit) return false;
    const Setting chosen{job.fit->choice(subjects[job.region].region())};
    if (wanted.budget < job.budget) return chosen.isExact() || kLikeBudgets * wanted.budget > job.budget;
    return (chosen.model() && chosen.model()->isCheapestOfItsKind()) ||
           wanted.budget < kLikeBudgets * job.budget;
  });
}

Path OptionFinder::cacheFile(const Job& job) const {
  const Tunable& subject = subjects[job.region];
  const std::optional<Path> measured = samples[job.region].cache.measuredFile();
  const auto date = measured ? std::filesystem::last_write_time(*measured) : FileTime();
  return subject.found().entry().cache() / "fits" /
         shortHash(text("{0}.{1} {2} {3} {4:E1} {5} {6}", installation::version(), kCacheVersion,
                        job.technique->names.name, subject.key, job.budget, isForced(subject),
                        static_cast<std::int64_t>(date.time_since_epoch().count())));
}

void OptionFinder::fit(std::vector<Job>& jobs) {
  std::vector<Job*> missing;
  std::vector<std::size_t> regions;
  for (Job& job : jobs) {
    const Region& region = subjects[job.region].region();
    job.fit = loadFit(*job.technique, cacheFile(job), region);
    if (job.fit) continue;
    if (std::ranges::count(missing, job.technique, &Job::technique) == 0) job.technique->checkInstalled();
    missing.push_back(&job);
    if (!llvm::is_contained(regions, job.region)) regions.push_back(job.region);
    llvm::errs() << text("approxcc: fitting '{0}' to a budget of {1} ({2})\n", displayName(region),
                         describeError(metricOf(region), job.budget), job.technique->names.name);
  }

  std::vector<std::string> failures(subjects.size());
  inParallel(regions.size(), [&](std::size_t index) {
    try {
      samples[regions[index]].calls();
    } catch (const Error& error) {
      failures[regions[index]] = error.what();
    }
  });

  const Deadline fitting(deadline.timeLimit(kFittingTime));
  inParallel(missing.size(), [&](std::size_t index) {
    Job& job = *missing[index];
    const Tunable& subject = subjects[job.region];
    Region wanted = subject.region();
    wanted.budget = job.budget;
    try {
      if (!failures[job.region].empty()) throw Error(failures[job.region]);
      if (fitting.hasPassed()) fail("the time for fitting ran out");
      job.fit = job.technique->fit(wanted, samples[job.region],
                                   {.isForced = true,
                                    .isForTuning = true,
                                    .canDefer = subject.canDefer,
                                    .maxCost = costLimit(subject),
                                    .timeLimitSeconds = fitting.timeLimit(),
                                    .statedBudget = subject.region().budget});
      writeFile(cacheFile(job), printFit(*job.fit));
    } catch (const Error& error) {
      job.failure = error.what();
    }
  });
  isCutShort |= fitting.hasPassed() && llvm::any_of(missing, [](const Job* job) { return !job->fit; });
}

void OptionFinder::addStored(tuning::RegionSpace& space, std::size_t region) {
  const Tunable& subject = subjects[region];
  if (isMeasured(subject) ? needsProfile(region) : !isFitted(subject)) return;
  const Variant variant = isMeasured(subject) ? storeMeasurements(subject.found(), samples[region])
                                              : subject.found().entry().variant().value_or(Variant());
  for (const SharedFit& fit : variant.fits)
    if (llvm::is_contained(techniquesOf(subject), &fit->technique()))
      tuning::addOptions(space, subject.region(), *fit, subject.canDefer, costLimit(subject),
                         subject.coverage);
}

std::string OptionFinder::obstacleOf(std::size_t region) const {
  const Tunable& subject = subjects[region];
  if (isMeasured(subject) && !needsProfile(region))
    return subject.found().entry().variant()->fits.front()->whyNoChoice();
  if (isHeldByCallers(subject)) return *whyCallersKeepExact(subject.region(), /*coversDifferences=*/false);
  const Technique& first =
      *techniquesFor(subject.region(), subject.found().source->options.technique).front();
  if (techniquesOf(subject).empty()) {
    if (const auto reason = first.whyUnsuited(subject.region())) return *reason;
    if (const auto reason = first.whyNotOnTarget(subject.region())) return *reason;
    return first.whyNoGain(subject.region()).value_or("no gain is expected");
  }
  std::vector<std::string> reasons;
  for (const Technique* technique : techniquesOf(subject)) {
    const auto newestFirst = llvm::reverse(done);
    const auto last = llvm::find_if(
        newestFirst, [&](const Job& job) { return job.region == region && job.technique == technique; });
    if (last == newestFirst.end()) continue;
    if (!last->fit) return "cannot fit it: " + last->failure;
    // A fit that made a choice has no reason, though the tuner may have found that choice too dear.
    const std::string reason = last->fit->whyNoChoice();
    reasons.push_back(
        text("{0}: {1}", technique->names.name, reason.empty() ? "its model is too dear" : reason));
  }
  if (reasons.empty()) return firstTechniqueFor(subject.region()).whyUnprofiled();
  return "nothing is cheap and accurate enough. " + llvm::join(reasons, ". ");
}

void OptionFinder::extend(tuning::Space& space, const std::vector<tuning::OptionRequest>& requests) {
  std::vector<Job> jobs;
  for (const auto& [region, error] : requests) {
    if (!isFitted(subjects[region])) continue;
    for (const Technique* technique : techniquesOf(subjects[region])) {
      const Job wanted{region, technique, budgetFor(subjects[region].region(), error)};
      const auto isSame = [&](const Job& job) {
        return job.region == region && job.technique == technique && job.budget == wanted.budget;
      };
      if (isWorthFitting(wanted) && llvm::none_of(jobs, isSame)) jobs.push_back(wanted);
    }
  }
  fit(jobs);

  for (const auto& [index, region] : llvm::enumerate(space))
    if (region.options.size() == 1) addStored(region, index);
  for (Job& job : jobs) {
    const Tunable& subject = subjects[job.region];
    if (job.fit)
      tuning::addOptions(space[job.region], subject.region(), *job.fit, subject.canDefer, costLimit(subject),
                         subject.coverage);
    else if (!needsProfile(job.region))
      reporter.report({.location = subject.region().location,
                       .message = text("cannot fit '{0}': {1}", displayName(subject.region()), job.failure)});
    done.push_back(std::move(job));
  }
  for (const auto& [index, region] : llvm::enumerate(space))
    region.obstacle = region.options.size() == 1 ? obstacleOf(index) : "";
}

} // namespace approxcc
