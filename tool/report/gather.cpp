#include "report/gather.h"

#include "compile/trial.h"
#include "ir/exact_calls.h"
#include "ir/measure.h"
#include "nvcc/lexer.h"
#include "program/selection.h"
#include "rewrite/deferred.h"
#include "rewrite/rewrite.h"
#include "store/program_code.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace approxcc {
namespace {

using report::Excerpt;
using report::RegionReport;

/// Where the function or statement that starts at `offset` ends, as far as its brackets tell.
std::size_t endOfCode(std::string_view source, std::size_t offset) {
  nvcc::Lexer lexer(source.substr(offset));
  std::size_t end = 0;
  bool hasEnded = false;
  int depth = 0;
  while (const auto token = lexer.next()) {
    if (token->kind == nvcc::TokenKind::Comment || token->kind == nvcc::TokenKind::Directive) continue;
    if (hasEnded && token->text != "else") break;
    depth += token->text == "(" || token->kind == nvcc::TokenKind::OpenBrace ? 1 : 0;
    depth -= token->text == ")" || token->kind == nvcc::TokenKind::CloseBrace ? 1 : 0;
    if (depth < 0) break;
    hasEnded = depth == 0 && (token->text == ";" || token->kind == nvcc::TokenKind::CloseBrace);
    end = token->end();
  }
  return offset + end;
}

std::size_t lastLineOf(const Region& region, const TranslationUnit& unit) {
  if (region.site.pragma >= unit.pragmas.size() || !unit.pragmas[region.site.pragma].text)
    return region.location.line;
  const Pragma& pragma = unit.pragmas[region.site.pragma];
  const std::string source = readFile(pragma.location.file);
  const std::size_t end =
      pragma.body ? pragma.body->end : endOfCode(source, std::min(pragma.text->end, source.size()));
  return std::max<std::size_t>(region.location.line, 1 + llvm::StringRef(source).take_front(end).count('\n'));
}

/// The one in use, or else the one that a fit came closest with.
SharedModel modelToShow(const Region& region, const Standing& standing) {
  SharedApproximation shown = standing.setting.approximation;
  try {
    for (const SharedFit& fit : standing.variant.fits) {
      const std::vector<SharedApproximation> all = fit->approximations(region);
      if (shown || all.empty() || (standing.state != State::Exact && standing.state != State::OverBudget))
        continue;
      shown = standing.variant.resolve({fit->choice(region) ? fit->choice(region) : all.back()}, region)
                  .approximation;
    }
  } catch (const Error&) {
    // The region's state stands without it.
    return nullptr;
  }
  return std::dynamic_pointer_cast<const Model>(shown);
}

std::string methodOf(const FoundRegion& found, const Setting& setting) {
  std::string method = setting.isExact() ? "" : setting.approximation->label();
  const Model* model = setting.model();
  if (model && model->hasDoubt())
    method += text(", {0} exact by doubt", describeError(Metric::L2, model->exactShare));
  if (model && model->exactWarps > 0)
    method += text(", {0} of warps exact", describeError(Metric::L2, model->exactWarps));
  return isDeferred(found.pass->unit, *found.region, setting) ? method + ", deferred" : method;
}

RegionReport describeRegion(const FoundRegion& found, const Standing& standing) {
  const Region& region = *found.region;
  RegionReport report{.region = region,
                      .name = displayName(region),
                      .status = static_cast<const Status&>(standing),
                      .method = methodOf(found, standing.setting),
                      .facts = factsOf(region, standing),
                      .model = modelToShow(region, standing),
                      .tuned = standing.tuned};
  for (auto& [label, fact] : report.facts) label.front() = llvm::toUpper(label.front());
  for (const ExactCall& call : exactCallsOf(region, standing.setting.coversDifferences))
    report.facts.emplace_back("Exact call", describe(call));
  if (region.refusal) {
    report.status.reason = describe(region.refusal->location) + ": " + standing.reason;
    for (const Note& note : notesOfRefusal(region))
      report.facts.emplace_back("Note", describe(note.location) + ": " + note.message);
  }
  return report;
}

class Gatherer {
public:
  void add(const FoundRegion& found, const Standing& standing, const std::vector<Setting>& settings) {
    const Region& region = *found.region;
    const TranslationUnit& unit = found.pass->unit;
    if (std::exchange(lastUnit, &unit) != &unit)
      lastFiles = rewrittenFiles(unit, settings, found.source->options.control);
    RegionReport& added = gathered.regions.emplace_back(describeRegion(found, standing));
    added.source = excerptOf(region, unit, added.isApproximated() ? lastFiles : std::vector<Excerpt>());
    if (!standing.tuningRecord.empty()) addTuning(standing.tuningRecord, region);
    if (!standing.lapsedTuning.empty())
      gathered.warnings.push_back(
          text("'{0}' is not tuned: {1}", displayName(region), standing.lapsedTuning));
  }

  report::Report finish() {
    for (const auto& [file, tuned] : tunings)
      if (tuned.record) gathered.tunings.push_back({*tuned.record, caveatOf(tuned)});
    return std::move(gathered);
  }

private:
  struct Tuned {
    std::optional<tuning::Record> record;
    /// Of the regions that run as it chose.
    std::set<std::string> keys;
    Origin origin;
  };

  std::vector<Excerpt> rewrittenFiles(const TranslationUnit& unit, const std::vector<Setting>& settings,
                                      bool isControlled) {
    if (llvm::all_of(settings, std::mem_fn(&Setting::isExact))) return {};
    std::vector<Excerpt> files;
    try {
      for (const auto& [file, edited] : editedSources(unit, rewrite(unit, settings, isControlled)))
        files.push_back(report::alignLines(file, readFile(file), edited));
    } catch (const Error& error) {
      if (!llvm::is_contained(gathered.warnings, error.what())) gathered.warnings.emplace_back(error.what());
      return {};
    }
    for (const Excerpt& file : files) llvm::append_range(gathered.changes, changesIn(file));
    return files;
  }

  static Excerpt excerptOf(const Region& region, const TranslationUnit& unit,
                           const std::vector<Excerpt>& files) {
    const std::string& name = region.location.file;
    // `#line` can name a file that does not exist.
    if (!isRegularFile(name)) return {.file = name};
    const auto edited =
        llvm::find_if(files, [&](const Excerpt& file) { return isSameFile(file.file, name); });
    const std::string original = readFile(name);
    return linesOf(edited != files.end() ? *edited : report::alignLines(name, original, original),
                   region.location.line, lastLineOf(region, unit));
  }

  void addTuning(const Path& file, const Region& region) {
    const auto [entry, isNew] = tunings.try_emplace(file);
    entry->second.keys.insert(trialKey(region));
    entry->second.origin = region.origin;
    try {
      if (isNew) entry->second.record = tuning::loadRecord(file);
    } catch (const Error& error) {
      gathered.warnings.push_back(text("{0}; restore that file, or tune again", error.what()));
    }
  }

  [[nodiscard]] std::string caveatOf(const Tuned& tuned) const {
    const tuning::Record& record = *tuned.record;
    std::vector<std::string> missing;
    for (const tuning::RegionSpace& region : record.regions) {
      if (!tuned.keys.contains(region.key) && region.options.size() > 1) missing.push_back(region.name);
    }
    if (!missing.empty())
      return text(
          "These figures may not hold for today's build: since the tuning, {0:$[, ]} changed, or is not in "
          "these files. Tune again, or name all the files.",
          llvm::make_range(missing.begin(), missing.end()));
    for (const RegionReport& region : gathered.regions)
      if (region.isApproximated() && !region.tuned)
        return text(
            "These figures may not hold for today's build: {0} is approximated, and was not tuned as it "
            "is now. Tune again.",
            region.name);
    const auto change = changeSince(record.program, tuned.origin);
    return change ? text("These figures may not hold for today's build: since the tuning, {0}. Tune again.",
                         *change)
                  : "";
  }

  report::Report gathered;
  const TranslationUnit* lastUnit = nullptr;
  std::vector<Excerpt> lastFiles;
  std::map<Path, Tuned> tunings;
};

} // namespace

report::Report gatherReport(const std::vector<Source>& sources) {
  Gatherer gatherer;
  forEachStanding(sources, std::bind_front(&Gatherer::add, &gatherer));
  return gatherer.finish();
}

} // namespace approxcc
