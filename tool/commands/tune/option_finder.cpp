#include "commands/tune/option_finder.h"

#include "commands/tune/parallel.h"
#include "pipeline/gain.h"
#include "pipeline/matrix.h"
#include "pipeline/sample_cache.h"
#include "pipeline/status.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/installation.h"
#include "tuning/network_options.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/JSON.h>

#include <cmath>

namespace approxcc {
namespace {

constexpr int kCacheVersion = 2;
/// Picoseconds a call. Estimates can be wrong by a factor of two, so the tuner tries more than a compile would.
constexpr double kLeastExactCost = 3;
constexpr double kLeastCostLimit = 10;
constexpr double kCostDoubt = 2;
/// Budgets within this factor give much the same network.
constexpr double kLikeBudgets = 1.4;
constexpr double kTightestBudget = 5e-6;
constexpr double kLoosestBudget = 0.2;
/// The rest of the time is for trials.
constexpr double kFittingTime = 0.5;

bool isForced(const Subject& subject) { return subject.found().source->options.force; }

bool isFitted(const Subject& subject) {
  const Region& region = subject.region();
  return region.kind == RegionKind::Network && (isForced(subject) || region.exactCost >= kLeastExactCost);
}

std::optional<double> costLimit(const Subject& subject) {
  if (isForced(subject)) return std::nullopt;
  return std::max(kCostDoubt * subject.region().exactCost, kLeastCostLimit);
}

/// With two digits, so that like requests find the same fit in the cache.
double budgetFor(const Region& region, double error) {
  double budget = error / kAverageMargin;
  if (region.outputs.front().metric != Metric::MaxAbs)
    budget = std::clamp(budget, kTightestBudget, kLoosestBudget);
  return std::strtod(text("{0:E1}", budget).c_str(), nullptr);
}

std::optional<Fit> loadFit(const Path& file, const Region& region) {
  try {
    Fit fit = readFit(readVersionedObject(readFile(file), kCacheVersion));
    for (const Candidate& candidate : fit.candidates) checkFits(candidate, region);
    return fit;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void saveFit(const Path& file, const Fit& fit) {
  std::string contents;
  llvm::raw_string_ostream out(contents);
  llvm::json::OStream stream(out);
  stream.object([&] {
    stream.attribute("version", kCacheVersion);
    writeFit(stream, fit);
  });
  writeFile(file, contents);
}

} // namespace

OptionFinder::OptionFinder(const std::vector<Subject>& subjects, const Deadline& deadline, Reporter& reporter)
    : subjects(subjects), deadline(deadline), reporter(reporter), samples(subjects.size()) {}

bool OptionFinder::needsProfile(std::size_t region) const {
  const Subject& subject = subjects[region];
  if (subject.region().kind == RegionKind::Matrix)
    return lacksMatrixProfile(subject.region(), subject.found().entry());
  if (!isFitted(subject)) return false;
  const SampleCache cache(subject.region(), subject.found().entry());
  return !cache.measuredFile() && (whyNotSampled(subject.region()) || cache.samplingFailure());
}

bool OptionFinder::isWorthFitting(std::size_t region, double budget) const {
  if (!isFitted(subjects[region]) || needsProfile(region) || !std::isnormal(budget)) return false;
  return llvm::none_of(done, [&](const Job& job) {
    if (job.region != region || !job.fit) return false;
    const Fit& fit = *job.fit;
    const bool isLinear = fit.choice && fit.candidates[*fit.choice].layers.size() == 1;
    return budget < job.budget ? !fit.choice || kLikeBudgets * budget > job.budget
                               : isLinear || budget < kLikeBudgets * job.budget;
  });
}

Path OptionFinder::cacheFile(const Job& job) const {
  const Subject& subject = subjects[job.region];
  const StoreEntry entry = subject.found().entry();
  const std::optional<Path> measured = SampleCache(subject.region(), entry).measuredFile();
  const auto date = measured ? std::filesystem::last_write_time(*measured) : FileTime();
  return entry.cache() / "fits" /
         shortHash(text("{0}.{1} {2} {3:E1} {4} {5}", installation::version(), kCacheVersion, subject.key,
                        job.budget, isForced(subject),
                        static_cast<std::int64_t>(date.time_since_epoch().count())));
}

void OptionFinder::fit(std::vector<Job>& jobs) {
  std::vector<Job*> missing;
  std::vector<std::size_t> unsampled;
  for (Job& job : jobs) {
    job.fit = loadFit(cacheFile(job), subjects[job.region].region());
    if (job.fit) continue;
    missing.push_back(&job);
    if (!samples[job.region] && !llvm::is_contained(unsampled, job.region)) unsampled.push_back(job.region);
    const Region& region = subjects[job.region].region();
    llvm::errs() << text("approxcc: fitting '{0}' to a budget of {1}\n", displayName(region),
                         describeError(region.outputs.front().metric, job.budget));
  }
  if (missing.empty()) return;
  checkTrainer();

  std::vector<std::string> failures(subjects.size());
  inParallel(unsampled.size(), [&](std::size_t index) {
    const Subject& subject = subjects[unsampled[index]];
    const FoundRegion& found = subject.found();
    try {
      samples[unsampled[index]] = std::make_unique<TuningSamples>(*found.region, found.entry(),
                                                                  found.pass->hostCompiler, subject.canDefer);
    } catch (const Error& error) {
      failures[unsampled[index]] = error.what();
    }
  });
  const Deadline fitting(deadline.timeLimit(kFittingTime));
  inParallel(missing.size(), [&](std::size_t index) {
    Job& job = *missing[index];
    try {
      if (!samples[job.region]) throw Error(failures[job.region]);
      if (fitting.hasPassed()) fail("the time for fitting ran out");
      job.fit = samples[job.region]->fit(job.budget, costLimit(subjects[job.region]), fitting.timeLimit());
      saveFit(cacheFile(job), *job.fit);
    } catch (const Error& error) {
      job.failure = error.what();
    }
  });
  isCutShort |= fitting.hasPassed() && llvm::any_of(missing, [](const Job* job) { return !job->fit; });
}

void OptionFinder::addStored(tuning::RegionSpace& space, const Subject& subject) const {
  if (subject.region().kind == RegionKind::Matrix)
    return addMatrixOptions(space, subject.region(), subject.found().entry());
  const std::optional<Variant> variant = subject.found().entry().variant();
  if (!variant || !isFitted(subject)) return;
  for (const Candidate& candidate : variant->fit.candidates) checkFits(candidate, subject.region());
  tuning::addNetworkOptions(space, subject.region(), variant->fit.candidates, subject.canDefer,
                            costLimit(subject));
}

std::string OptionFinder::obstacleOf(std::size_t region) const {
  const Subject& subject = subjects[region];
  if (!isFitted(subject)) return whyNoGain(subject.region()).value_or("no gain is expected");
  for (const Job& job : llvm::reverse(done))
    if (job.region == region)
      return job.fit ? text("no network is cheap and accurate enough{0}{1}",
                            job.fit->reason.empty() ? "" : ": ", job.fit->reason)
                     : "cannot fit it: " + job.failure;
  return "the --run commands never reach it";
}

void OptionFinder::extend(tuning::Space& space, const std::vector<tuning::OptionRequest>& requests) {
  std::vector<Job> jobs;
  for (const auto& [region, error] : requests) {
    if (!isFitted(subjects[region])) continue;
    const double budget = budgetFor(subjects[region].region(), error);
    const auto isSame = [&](const Job& job) { return job.region == region && job.budget == budget; };
    if (isWorthFitting(region, budget) && llvm::none_of(jobs, isSame)) jobs.push_back({region, budget});
  }
  fit(jobs);

  for (const auto& [region, subject] : llvm::zip_equal(space, subjects))
    if (region.options.size() == 1) addStored(region, subject);
  for (Job& job : jobs) {
    const Subject& subject = subjects[job.region];
    if (job.fit)
      tuning::addNetworkOptions(space[job.region], subject.region(), job.fit->candidates, subject.canDefer,
                                costLimit(subject));
    else if (!needsProfile(job.region))
      reporter.report({.location = subject.region().location,
                       .message = text("cannot fit '{0}': {1}", displayName(subject.region()), job.failure)});
    done.push_back(std::move(job));
  }
  for (const auto& [index, region] : llvm::enumerate(space))
    if (subjects[index].region().kind == RegionKind::Network)
      region.obstacle = region.options.size() == 1 ? obstacleOf(index) : "";
}

} // namespace approxcc
