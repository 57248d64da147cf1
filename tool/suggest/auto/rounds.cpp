#include "suggest/auto/rounds.h"

#include "suggest/auto/pruning.h"
#include "suggest/listing.h"
#include "suggest/ranking.h"
#include "support/text.h"
#include "tune/search/choice.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVectorExtras.h>

namespace approxcc {
namespace {

using tuning::Record;

constexpr int kMostRounds = 3;
/// Each adds fits and trials.
constexpr std::size_t kMostProposed = 6;
/// A later round must promise this share of the time that is left, and gain as much to replace an earlier one.
constexpr double kWorthARound = 0.03;

double speedUpOf(const Record& record) {
  return record.speedUp(record.trials[record.choices[record.selected].trial].measurement);
}

bool isOf(const Region& region, const Prospect& prospect) {
  return region.location.line == prospect.lines.first &&
         isSameFile(region.location.file, prospect.lines.file);
}

class Rounds {
public:
  Rounds(const Outlook& outlook, const Inputs& inputs, const TuneArguments& arguments,
         const Deadline& deadline, const Draft& draft, Reporter& reporter)
      : outlook(outlook), inputs(inputs), arguments(arguments), deadline(deadline), draft(draft),
        reporter(reporter) {}

  Findings run() {
    for (int round = 0; round < kMostRounds && (round == 0 || !deadline.hasPassed());) {
      std::vector<std::size_t> proposed = readyProspects(outlook, failed);
      proposed.resize(std::min(proposed.size(), kMostProposed));
      if (proposed.empty() || (round > 0 && !promisesMore(proposed))) break;
      try {
        tryTogether(proposed);
        ++round;
      } catch (const CalleesUnseen&) {
        if (!giveUpOtherSources(proposed)) throw;
      }
      if (arguments.onlyPrepares) return {};
    }
    for (const auto& [index, reason] : reasons)
      if (!llvm::is_contained(best.kept, index))
        best.leftExact.push_back(leftExact(outlook.prospects[index], reason));
    const auto tried = llvm::make_first_range(reasons);
    llvm::append_range(best.leftExact, untried(outlook, {tried.begin(), tried.end()}));
    best.isLate = wasCutShort || deadline.hasPassed();
    return std::move(best);
  }

private:
  [[nodiscard]] bool promisesMore(const std::vector<std::size_t>& proposed) const {
    if (outlook.isBoundByLaunches()) return false;
    double saving = 0, left = outlook.seconds.value_or(0);
    for (const std::size_t index : proposed)
      if (!reasons.contains(index)) saving += outlook.prospects[index].saving;
    const double exact = best.record->trials.front().measurement.time();
    left -= exact - (exact / speedUpOf(*best.record));
    return saving > kWorthARound * std::max(left, 0.0);
  }

  /// False if none of these calls into another, so that the user's own region does.
  bool giveUpOtherSources(const std::vector<std::size_t>& proposed) {
    for (const auto& [index, prospect] : llvm::enumerate(outlook.prospects))
      if (prospect.callsOtherSources) failed.insert(index);
    const auto linked =
        llvm::filter_to_vector(proposed, [&](std::size_t index) { return failed.contains(index); });
    for (const std::size_t index : linked) reasons[index] = CalleesUnseen::kReason;
    return !linked.empty();
  }

  [[nodiscard]] std::vector<Source> analysedAsAtFirst() const {
    const Draft::AsAtFirst unprofiled;
    return analyseSources(inputs, reporter);
  }

  void tryTogether(const std::vector<std::size_t>& proposed) {
    llvm::errs() << text("approxcc: trying {0}\n",
                         llvm::join(llvm::map_to_vector(proposed,
                                                        [&](std::size_t index) {
                                                          return text("'{0}'", outlook.prospects[index].name);
                                                        }),
                                    ", "));
    draft.propose(annotationsFor(outlook, proposed));
    const std::vector<Source> sources = analysedAsAtFirst();
    const std::vector<Tunable> subjects = subjectsOf(sources, /*isEndToEnd=*/true, reporter);
    if (reporter.hasErrors()) fail("the annotations have errors");
    if (arguments.onlyPrepares) return prepareTuning(inputs, arguments, deadline, subjects, reporter);
    const Record record = measureTuning(inputs, arguments, deadline, subjects, reporter);
    wasCutShort |= !record.isComplete;

    Findings found;
    std::set<std::size_t> dropped;
    for (const std::size_t index : proposed) {
      const std::vector<std::size_t> regions = regionsOf(outlook.prospects[index], record, subjects);
      if (llvm::any_of(regions, [&](std::size_t region) { return tuning::isEverChosen(record, region); })) {
        found.kept.push_back(index);
        reasons[index] = "the program was no faster with it than with the pragmas that were chosen";
        continue;
      }
      dropped.insert(regions.begin(), regions.end());
      failed.insert(index);
      reasons[index] = regions.empty() ? "the program that ran does not hold it"
                                       : tuning::tunedChoice(record, regions.front(), "").reason;
    }
    found.record = found.kept.empty() ? record : tuning::withoutRegions(record, dropped);
    if (!best.record || (best.kept.empty() && !found.kept.empty()) ||
        speedUpOf(*found.record) > (1 + kWorthARound) * speedUpOf(*best.record))
      best = std::move(found);
  }

  /// Indices into the record's.
  static std::vector<std::size_t> regionsOf(const Prospect& prospect, const Record& record,
                                            const std::vector<Tunable>& subjects) {
    std::vector<std::size_t> regions;
    for (const auto& [index, region] : llvm::enumerate(record.regions))
      if (llvm::any_of(std::ranges::find(subjects, region.key, &Tunable::key)->places,
                       [&](const FoundRegion& place) { return isOf(*place.region, prospect); }))
        regions.push_back(index);
    return regions;
  }

  const Outlook& outlook;
  const Inputs& inputs;
  const TuneArguments& arguments;
  const Deadline& deadline;
  const Draft& draft;
  Reporter& reporter;
  Findings best;
  bool wasCutShort = false;
  std::set<std::size_t> failed;
  /// For each prospect that was tried, why it is exact unless it is among the best.
  std::map<std::size_t, std::string> reasons;
};

} // namespace

std::vector<Annotation> annotationsFor(const Outlook& outlook, const std::vector<std::size_t>& prospects) {
  std::vector<Annotation> annotations;
  annotations.reserve(prospects.size());
  for (const std::size_t index : prospects) annotations.push_back(outlook.prospects[index].annotation);
  return annotations;
}

Findings tuneProspects(const Outlook& outlook, const Inputs& inputs, const TuneArguments& arguments,
                       const Deadline& deadline, const Draft& draft, Reporter& reporter) {
  return Rounds(outlook, inputs, arguments, deadline, draft, reporter).run();
}

} // namespace approxcc
