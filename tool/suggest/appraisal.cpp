#include "suggest/appraisal.h"

#include "cost/calls.h"
#include "ir/exact_calls.h"
#include "ir/routine.h"
#include "support/text.h"
#include "technique/catalogue.h"

#include <llvm/ADT/STLExtras.h>

namespace approxcc {
namespace {

/// A smaller gain is lost in the doubt of the estimate.
constexpr double kLeastGain = 1.05;
/// Blocked code cannot be weighed, so it is taken to need a model of this many cheapest networks.
constexpr double kBlockedModel = 2;
constexpr double kBlockedProductGain = 5;
/// cuBLAS leaves less to gain than a plain kernel does.
constexpr double kMostGainOverLibrary = 3;

/// Tells a prospect's regions from all others.
std::string labelOf(std::size_t index) { return text("approxcc_candidate_{0}", index); }

std::string clausesOf(const Prospect& prospect, const std::string& name, const std::string& common) {
  std::vector<std::string> clauses;
  if (prospect.isMatrix()) clauses.emplace_back("matmul");
  if (!name.empty()) clauses.push_back(text("name({0})", name));
  if (!common.empty()) clauses.push_back(common);
  return llvm::join(clauses, " ");
}

/// Empty if its function's own name serves.
std::string newNameFor(const Prospect& prospect, std::set<std::string>& taken) {
  const bool isWhole = prospect.kind == CandidateKind::Function || prospect.kind == CandidateKind::Product;
  if (isWhole && !prospect.isOfFunctor) return "";
  std::string stem = prospect.function;
  std::erase_if(stem, std::not_fn(isWordCharacter));
  stem += isWhole                                       ? ""
          : prospect.kind == CandidateKind::Loop        ? "_loop"
          : prospect.kind == CandidateKind::Block       ? "_block"
          : prospect.kind == CandidateKind::LibraryCall ? "_product"
                                                        : "_lambda";
  std::string name = stem;
  for (int number = 2; !taken.insert(name).second; ++number) name = stem + std::to_string(number);
  return name;
}

std::size_t varyingInputsOf(const Region& region, const Prospect& prospect) {
  return llvm::count_if(region.inputs, [&](const Input& input) {
    const std::string variable = input.name.substr(0, input.name.find_first_of(".["));
    return input.type != ScalarType::Bool && !llvm::is_contained(prospect.uniforms, variable);
  });
}

std::vector<Diagnostic> blockersOf(const Region& region) {
  std::vector<Diagnostic> causes = region.furtherCauses;
  if (region.refusal)
    causes.insert(causes.begin(), *region.refusal);
  else if (const auto reason = whyCallersKeepExact(region, /*coversDifferences=*/true))
    causes.push_back({.location = region.location, .message = *reason + "; " + remedyForExactCalls(region)});
  return causes;
}

void forecastBlocked(Prospect& prospect) {
  prospect.gain = prospect.isMatrix()
                      ? kBlockedProductGain
                      : std::max(1.0, prospect.cost / (kBlockedModel * Gpu::kCalls.cheapestNetwork));
  prospect.saving = prospect.gain < kLeastGain ? 0 : prospect.load * (1 - (1 / prospect.gain));
}

/// As a generator of random numbers does with its seed, and modular arithmetic with all its inputs.
bool scramblesInput(const Region& region) {
  const auto isWhole = [](const Value& value) { return value.type == ScalarType::Integer; };
  const bool allAreWhole = llvm::all_of(region.inputs, isWhole);
  const bool mayBeModular = allAreWhole && llvm::all_of(region.outputs, isWhole);
  const auto mixesBits = [&](const routine::Node& node) {
    return node.kind == routine::Kind::Operator && (node.name == "^" || (mayBeModular && node.name == "%"));
  };
  return llvm::any_of(region.inputs, isWhole) &&
         (region.routine ? routine::any(*region.routine, mixesBits) : allAreWhole);
}

void forecast(Prospect& prospect, const Region& region, const Options& options) {
  if (scramblesInput(region)) {
    prospect.whyNoGain =
        "its result seems to follow the bits of a whole number, such as a seed, which no model can";
    return;
  }
  Forecast best;
  const Technique* likeliest = nullptr;
  for (const Technique* technique : techniquesWorthATrial(region, options.technique))
    if (const Forecast own = technique->forecast(region, varyingInputsOf(region, prospect));
        own.timeLeft * kLeastGain <= 1 && own.saving() > best.saving())
      best = own, likeliest = technique;
  if (likeliest) {
    if (prospect.kind == CandidateKind::LibraryCall)
      best.timeLeft = std::max(best.timeLeft, 1 / kMostGainOverLibrary);
    prospect.technique = likeliest->names.name;
    prospect.needsTuning = likeliest->whyNoGain(region).has_value();
    prospect.gain = 1 / best.timeLeft;
    prospect.saving = prospect.load * best.saving();
  } else {
    // The last that suits it asks for the least.
    const auto suited = promisingTechniques(region, options.technique, /*isForced=*/true);
    const Technique& humblest = suited.empty() ? firstTechniqueFor(region) : *suited.back();
    prospect.whyNoGain = humblest.whyNoGain(region).value_or(text(
        "no gain is expected: the exact code takes an estimated {0} a call, too little for a model of {1}",
        describeCost(region, region.exactCost), countOf(region.inputs.size(), "input")));
  }
}

struct Analysed {
  const Region* region;
  const Options* options;
};

/// Each cause once. One that spares some instantiations names one of the others.
void addBlockers(Prospect& prospect, const std::vector<Analysed>& regions) {
  std::set<std::string> all;
  std::vector<std::pair<Diagnostic, std::set<std::string>>> causes;
  for (const Analysed& each : regions) {
    all.insert(each.region->signature);
    for (const Diagnostic& cause : blockersOf(*each.region)) {
      auto known = llvm::find_if(causes, [&](const auto& other) {
        return other.first.location == cause.location && other.first.message == cause.message;
      });
      if (known == causes.end()) known = causes.insert(known, {cause, {}});
      known->second.insert(each.region->signature);
    }
  }
  for (auto& [cause, blocked] : causes) {
    if (blocked != all)
      cause.notes.push_back(
          {prospect.location,
           text("only in {0}{1}", *blocked.begin(),
                blocked.size() > 1 ? ", and in " + countOf(blocked.size() - 1, "other instantiation") : "")});
    prospect.blockers.push_back(cause);
  }
}

void weigh(Prospect& prospect, const std::vector<Analysed>& regions) {
  if (prospect.obstacle) prospect.blockers.push_back(*prospect.obstacle);
  addBlockers(prospect, regions);
  std::ranges::stable_sort(prospect.blockers, {}, [](const Diagnostic& each) {
    return std::tie(each.location.file, each.location.line);
  });
  if (!prospect.blockers.empty()) return forecastBlocked(prospect);
  if (regions.empty()) return;
  const Analysed dearest = std::ranges::max(regions, {}, [](const Analysed& each) {
    return std::pair(each.region->origin.architecture, each.region->exactCost);
  });
  prospect.callsOtherSources = !dearest.region->origin.linkedSources.empty();
  forecast(prospect, *dearest.region, *dearest.options);
}

/// Returns the names of all regions, the user's too.
std::set<std::string> weighLevel(Outlook& outlook, std::size_t level, const Inputs& inputs,
                                 const std::string& clauses, const Draft& draft) {
  std::vector<Annotation> annotations;
  for (const auto& [index, prospect] : llvm::enumerate(outlook.prospects))
    if (prospect.level == level && !prospect.obstacle)
      annotations.push_back({prospect.lines, clausesOf(prospect, labelOf(index), clauses)});
  if (level > 0) llvm::errs() << text("approxcc: following calls into other files, {0} deep\n", level);
  draft.propose(annotations);
  // Warnings about pragmas that the user has not written would only confuse.
  std::string said;
  llvm::raw_string_ostream stream(said);
  Reporter quiet(stream, /*warningsAreErrors=*/false);
  std::vector<Source> sources;
  try {
    if (!annotations.empty()) sources = analyseSources(inputs, quiet);
  } catch (const Error&) {
    llvm::errs() << said;
    throw;
  }
  draft.propose({});

  std::map<std::string, std::vector<Analysed>> byName;
  for (const Source& source : sources)
    for (const AnalysedPass& pass : source.passes)
      for (const Region& region : pass.unit.regions)
        byName[region.name].push_back({&region, &source.options});
  std::set<std::string> taken;
  for (const std::string& name : llvm::make_first_range(byName)) taken.insert(name);
  for (const auto& [index, prospect] : llvm::enumerate(outlook.prospects))
    if (prospect.level == level) weigh(prospect, byName[labelOf(index)]);
  return taken;
}

} // namespace

void appraise(Outlook& outlook, const Inputs& inputs, const std::string& clauses, const Draft& draft) {
  const Draft::AsAtFirst unprofiled;
  std::set<std::size_t> levels;
  for (const Prospect& prospect : outlook.prospects) levels.insert(prospect.level);
  std::set<std::string> taken;
  for (const std::size_t level : levels) taken.merge(weighLevel(outlook, level, inputs, clauses, draft));

  // The likeliest to be shown get the plainest names.
  std::vector<Prospect*> byWorth;
  byWorth.reserve(outlook.prospects.size());
  for (Prospect& prospect : outlook.prospects) byWorth.push_back(&prospect);
  std::ranges::stable_sort(byWorth, std::greater(),
                           [](const Prospect* each) { return std::pair(each->isReady(), each->cost); });
  for (Prospect* prospect : byWorth) {
    const std::string name = newNameFor(*prospect, taken);
    prospect->name = name.empty() ? prospect->function : name;
    prospect->annotation = {prospect->lines, clausesOf(*prospect, name, clauses)};
  }
}

} // namespace approxcc
