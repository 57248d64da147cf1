#include "commands/report_contents.h"

#include "commands/selection.h"
#include "nvcc/lexer.h"
#include "pipeline/matrix.h"
#include "pipeline/planner.h"
#include "pipeline/tuned_program.h"
#include "quality/measure.h"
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

/// The network that a fit came closest with.
std::optional<Candidate> bestUnusedModel(const Region& region, const Status& status, const Path& store) {
  if (status.state != State::Exact && status.state != State::OverBudget) return std::nullopt;
  try {
    const RegionFile file = StoreEntry(region, store).load();
    const auto found = file.variants.find(region.fingerprint);
    if (found == file.variants.end() || found->second.fit.candidates.empty()) return std::nullopt;
    const Fit& fit = found->second.fit;
    const Candidate& best = fit.candidates[fit.choice.value_or(fit.candidates.size() - 1)];
    checkFits(best, region);
    return best;
  } catch (const Error&) {
    // The region's state stands without it.
    return std::nullopt;
  }
}

std::string methodOf(const Status& status, const Plan& plan) {
  if (!status.model) return status.matrix;
  std::string method = describeNetwork(*status.model);
  if (status.model->doubt)
    method += text(", {0} exact by doubt", describeError(Metric::L2, status.model->exactShare));
  if (status.model->exactWarps > 0)
    method += text(", {0} of warps exact", describeError(Metric::L2, status.model->exactWarps));
  const auto* network = std::get_if<NetworkPlan>(&plan);
  return network != nullptr && network->fallback == Fallback::Deferred ? method + ", deferred" : method;
}

void addMatrix(RegionReport& report, const Plan& plan, const Path& store) {
  for (auto [label, fact] : matrixFacts(report.region, store)) {
    label.front() = llvm::toUpper(label.front());
    report.facts.emplace_back(label, fact);
  }
  const auto* tiled = std::get_if<MatrixPlan>(&plan);
  if (tiled == nullptr) return;
  if (const auto fit = StoreEntry(report.region, store).variant().value_or(Variant()).matrix)
    report.matrixError = fit->errorOf(tiled->setting.precision);
}

RegionReport describeRegion(const Region& region, const Status& status, const Plan& plan, const Path& store) {
  RegionReport report{.region = region,
                      .name = displayName(region),
                      .state = std::string(nameOf(status.state)),
                      .reason = status.reason,
                      .remedy = status.remedy,
                      .method = methodOf(status, plan),
                      .model = status.model ? status.model : bestUnusedModel(region, status, store),
                      .tuned = status.tuned};
  addMatrix(report, plan, store);
  if (region.refusal) {
    report.reason = describe(region.refusal->location) + ": " + status.reason;
    for (const Note& note : region.refusal->notes)
      report.facts.emplace_back("Note", describe(note.location) + ": " + note.message);
  }
  if (const auto& tuned = status.tuned)
    report.tunedBudget =
        text("{0} ({1})", formatQuality(parseMetric(tuned->metric), tuned->budget), tuned->measure);
  return report;
}

class Gatherer {
public:
  void add(const Source& source, const AnalysedPass& pass) {
    const TranslationUnit& unit = pass.unit;
    const std::vector<Status> statuses =
        statusesOf(unit, [&](const Region& region) { return statusOf(region, source.file, source.options); });
    // A strict planner fits nothing.
    Options options = source.options;
    options.strict = true;
    Reporter silent(llvm::nulls(), false);
    const std::vector<Plan> plans = Planner(options, silent).plan(pass);

    std::optional<std::vector<Excerpt>> files;
    for (const auto& [region, status, plan] : llvm::zip(unit.regions, statuses, plans)) {
      if (!source.covers(region) || !seen.emplace(identityOf(region), status.state).second) continue;
      if (!files) files = rewrittenFiles(unit, plans);
      RegionReport& added =
          gathered.regions.emplace_back(describeRegion(region, status, plan, options.store));
      added.source = excerptOf(region, unit, added.isApproximated() ? *files : std::vector<Excerpt>());
      // A region inside an approximated one has a status that hides its tuning.
      if (const auto tuned = statusOf(region, source.file, source.options).tuned)
        addTuning(tuning::recordFile(StoreEntry(region, options.store).file(), tuned->record), region);
      if (const auto lapsed = lapsedTuning(region, options.store))
        gathered.warnings.push_back(text("'{0}' is not tuned: {1}", displayName(region), *lapsed));
    }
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

  std::vector<Excerpt> rewrittenFiles(const TranslationUnit& unit, const std::vector<Plan>& plans) {
    if (llvm::all_of(plans, [](const Plan& plan) { return std::holds_alternative<KeepExact>(plan); }))
      return {};
    std::vector<Excerpt> files;
    try {
      for (const auto& [file, edited] : editedSources(unit, rewrite(unit, plans)))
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
    if (std::error_code ignored; !std::filesystem::is_regular_file(name, ignored)) return {.file = name};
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
  std::set<std::pair<std::string, State>> seen;
  std::map<Path, Tuned> tunings;
};

} // namespace

report::Report gatherReport(const std::vector<Source>& sources) {
  Gatherer gatherer;
  for (const Source& source : sources)
    for (const AnalysedPass& pass : source.passes) gatherer.add(source, pass);
  return gatherer.finish();
}

} // namespace approxcc
