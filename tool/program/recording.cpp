#include "program/recording.h"

#include "compile/trial.h"
#include "ir/library_call.h"
#include "program/commands.h"
#include "samples/gpu/profile.h"
#include "support/error.h"
#include "technique/catalogue.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace approxcc {
namespace {

/// Before the run, which may be long, and whose calls could not be added to a damaged file.
void checkEarlierProfile(const FoundRegion& found) {
  const Path file = found.samples().profileFile();
  if (!isPresent(file)) return;
  try {
    readSamples(file);
  } catch (const Error& error) {
    fail("{0}; delete the file to start a new profile", error.what());
  }
}

/// An instantiation that the program does not launch, while it launches another, stays exact until a profile does.
bool settleIfUnlaunched(const FoundRegion& found, const std::set<const Region*>& reached,
                        Reporter& reporter) {
  const Region& region = *found.region;
  if (region.refusal || !isInstantiation(region)) return false;
  const StoreEntry entry = found.entry();
  const FileLock lock = entry.lockForFitting();
  const std::optional<Variant> variant = entry.variant();
  const bool isSettled = variant && variant->isUnlaunched;
  if (reached.contains(&region)) {
    if (isSettled) entry.removeVariant();
    return false;
  }

  const auto isSibling = [&](const Region* other) {
    return other->location.file == region.location.file && other->location.line == region.location.line;
  };
  if (const Standing now = found.standing();
      !isSettled && (variant || !now.lacksVariant() || now.isFittable || llvm::none_of(reached, isSibling)))
    return false;
  if (!isSettled) entry.save({.signature = region.signature, .isUnlaunched = true});
  reporter.report(explain(region, found.standing()));
  return true;
}

} // namespace

void recordCalls(const Inputs& inputs, const Recording& recording, const std::vector<FoundRegion>& regions,
                 Reporter& reporter) {
  if (regions.front().source->options.off) fail("nothing can be recorded under --approx-off");
  std::vector<Region> recorded;
  for (const FoundRegion& found : regions) {
    found.entry().createCache();
    if (recording.isWanted(*found.region)) checkEarlierProfile(found);
    recorded.push_back(*found.region);
  }

  const Trial trial;
  Command command{.arguments = {"sh", "-c", recording.run}};
  if (recording.build.empty()) {
    command = shellCommand(recording.run, buildProgram(inputs, *regions.front().source, trial));
  } else {
    for (const FoundRegion& found : regions) found.entry().stampTrial(trial.name());
    runBuildCommand(recording.build, trial.environment());
  }
  // The command may build, too.
  command.environment.merge(trial.environment());

  std::unique_ptr<FileLock> reservation = recording.reserveGpu();
  if (std::ranges::count(recorded, RegionKind::Matrix, &Region::kind) > 0)
    llvm::errs() << "approxcc: running the program, which is slower while its matrix products are measured\n";
  const ProfiledRun result = runProfiled(command, recorded, trial.name(), regions.front().entry().cache());
  reservation.reset();
  for (const std::string& warning : result.warnings) reporter.report({.message = warning});
  std::set<const Region*> reached;
  for (const auto& [found, samples] : llvm::zip_equal(regions, result.samples))
    if (firstTechniqueFor(*found.region).wasReached(*found.region, {samples, result.launchReports}))
      reached.insert(found.region);
  for (const auto& [found, samples] : llvm::zip_equal(regions, result.samples)) {
    if (!recording.isWanted(*found.region) || settleIfUnlaunched(found, reached, reporter)) continue;
    const FileLock lock = found.entry().lockForFitting();
    for (const Diagnostic& warning :
         firstTechniqueFor(*found.region)
             .keepProfile(found.samples(), {samples, result.launchReports}, recording.results))
      reporter.report(warning);
  }
}

} // namespace approxcc
