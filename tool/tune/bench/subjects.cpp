#include "tune/bench/subjects.h"

#include "compile/trial.h"
#include "ir/exact_calls.h"
#include "rewrite/deferred.h"
#include "support/error.h"
#include "support/hash.h"
#include "tune/search/choice.h"
#include "tune/search/options.h"

#include <llvm/ADT/STLExtras.h>

namespace approxcc {
namespace {

void addSubject(std::vector<Tunable>& subjects, const FoundRegion& found, bool isEndToEnd) {
  const Region& region = *found.region;
  const std::string key = trialKey(region);
  const auto known = std::ranges::find(subjects, key, &Tunable::key);
  Tunable& subject = known != subjects.end() ? *known : subjects.emplace_back(Tunable{.key = key});
  if (llvm::none_of(subject.places,
                    [&](const FoundRegion& place) { return place.entry().file() == found.entry().file(); }))
    subject.places.push_back(found);
  subject.canDefer |= canDefer(found.pass->unit, region);
  subject.coverage.withoutDifferences |= !whyCallersKeepExact(region, /*coversDifferences=*/false);
  subject.coverage.withDifferences |= isEndToEnd && mayCoverDifferences(region);
  for (const Region& other : found.pass->unit.regions)
    if (other.site.pragma != region.site.pragma && llvm::is_contained(region.innerPragmas, other.site.pragma))
      subject.inner.insert(trialKey(other));
}

void storeChoice(const FoundRegion& found, TunedChoice choice, const ProgramCode& program) {
  const StoreEntry entry = found.entry();
  const FileLock lock = entry.lockForFitting();
  Variant variant = entry.variant().value_or(Variant{.signature = found.region->signature});
  const SharedApproximation chosen = variant.resolve(choice.setting, *found.region).approximation;
  if (chosen &&
      (chosen->largestError(*found.region) > found.region->budget || choice.setting.coversDifferences))
    choice.program = program;
  // An unchanged file rebuilds nothing.
  if (variant.tuned == choice) return;
  variant.tuned = choice;
  entry.save(variant);
}

} // namespace

std::vector<Tunable> subjectsOf(const std::vector<Source>& sources, bool isEndToEnd, Reporter& reporter) {
  std::vector<Tunable> subjects;
  for (const Source& source : sources)
    for (const AnalysedPass& pass : source.passes)
      for (const Region& region : pass.unit.regions) {
        if (!source.covers(region)) continue;
        if (source.options.off) fail("nothing can be tuned under --approx-off");
        if (region.refusal)
          reporter.report(explain(region, standingOf(region, source.file, source.options)));
        else
          addSubject(subjects, {.source = &source, .pass = &pass, .region = &region}, isEndToEnd);
      }
  if (subjects.empty()) fail("there is no region to tune");
  return subjects;
}

void keepBuilt(std::vector<Tunable>& subjects, const std::set<std::string>& built) {
  std::set<Path> files;
  for (const Tunable& subject : subjects)
    if (built.contains(subject.key))
      for (const FoundRegion& place : subject.places) files.insert(place.entry().file());
  for (const Tunable& subject : subjects) {
    if (files.contains(subject.found().entry().file())) continue;
    const Region& region = subject.region();
    if (!region.origin.linkedSources.empty())
      throw CalleesUnseen(text("the program lacks '{0}' ({1}): {2}", displayName(region),
                               describe(region.location), CalleesUnseen::kReason));
    fail(
        "no --run command ran a build of '{0}' ({1}) that was made for this trial; make the build a full "
        "rebuild, give the build's flags after '--' or with -p BUILD_DIR, or leave out files that are not in "
        "the program",
        displayName(region), describe(region.location));
  }
  std::erase_if(subjects, [&](const Tunable& subject) { return !built.contains(subject.key); });
}

tuning::Space exactSpaceOf(const std::vector<Tunable>& subjects) {
  tuning::Space space;
  std::set<std::string> names;
  for (const Tunable& subject : subjects) {
    std::string name = displayName(subject.region());
    if (!names.insert(name).second) name += text(" ({0})", subject.region().fingerprint);
    tuning::RegionSpace& region = space.emplace_back(tuning::exactSpace(subject.region(), subject.key, name));
    for (const auto& [index, other] : llvm::enumerate(subjects))
      if (subject.inner.contains(other.key)) region.inner.push_back(index);
  }
  return space;
}

std::string recordNameOf(const std::vector<Tunable>& subjects) {
  std::set<std::string> variants;
  for (const Tunable& subject : subjects)
    variants.insert(subject.found().entry().file().filename().string() + subject.region().fingerprint);
  return text("{0}.{1}.json", llvm::StringRef(*variants.begin()).split('.').first,
              shortHash(llvm::join(variants, " ")));
}

void storeRecord(const tuning::Record& record, const std::string& name,
                 const std::vector<Tunable>& subjects) {
  std::vector<std::pair<const FoundRegion*, TunedChoice>> choices;
  std::set<Path> files;
  for (const auto& [index, region] : llvm::enumerate(record.regions)) {
    const auto subject = std::ranges::find(subjects, region.key, &Tunable::key);
    if (subject == subjects.end())
      fail("'{0}' was tuned with these regions, but is not in the files, or its code has changed; give the "
           "files and "
           "flags of the tuning, or tune again: {1}",
           region.name, record.command);
    for (const FoundRegion& place : subject->places) {
      place.entry().checkWritable();
      choices.emplace_back(&place, tuning::tunedChoice(record, index, name));
      files.insert(tuning::recordFile(place.entry().file(), name));
    }
  }
  for (const Path& file : files) tuning::saveRecord(file, record);
  for (const auto& [place, choice] : choices) storeChoice(*place, choice, record.program);
}

} // namespace approxcc
