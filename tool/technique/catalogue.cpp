#include "technique/catalogue.h"

#include "support/spelling.h"
#include "technique/math/math.h"
#include "technique/matrix/matrix.h"
#include "technique/network/network.h"
#include "technique/table/table.h"

namespace approxcc {

std::vector<const Technique*> techniques() {
  // The slowest to fit comes first.
  return {
      &networkTechnique(),
      &mathTechnique(),
      &tableTechnique(),
      &matrixTechnique(),
  };
}

const Technique* techniqueNamed(std::string_view name) {
  for (const Technique* technique : techniques())
    if (std::string_view(technique->names.name) == name) return technique;
  return nullptr;
}

std::optional<std::string> whyNoCallTechnique(const std::string& name) {
  std::vector<std::string> known;
  for (const Technique* technique : techniques())
    if (technique->kind() == RegionKind::Call) known.emplace_back(technique->names.name);
  if (llvm::is_contained(known, name)) return std::nullopt;
  const std::string hint = suggestion(name, known);
  return text("unknown technique '{0}'{1}", name,
              hint.empty() ? "; there are " + llvm::join(known, ", ") : hint);
}

const Technique* askedTechnique(const Region& region, std::string_view ofBuild) {
  const Technique* named = techniqueNamed(region.technique.empty() ? ofBuild : region.technique);
  return named && named->kind() == region.kind ? named : nullptr;
}

std::vector<const Technique*> techniquesFor(const Region& region, std::string_view ofBuild) {
  if (const Technique* asked = askedTechnique(region, ofBuild)) return {asked};
  std::vector<const Technique*> suited = techniques();
  std::erase_if(suited, [&](const Technique* technique) { return technique->kind() != region.kind; });
  return suited;
}

std::vector<const Technique*> promisingTechniques(const Region& region, std::string_view ofBuild,
                                                  bool isForced) {
  std::vector<const Technique*> promising = techniquesFor(region, ofBuild);
  std::erase_if(promising, [&](const Technique* technique) {
    // A fit that names no target is also for the builds that do.
    return (region.origin.namesTarget && technique->whyNotOnTarget(region)) ||
           technique->whyUnsuited(region) || (!isForced && technique->whyNoGain(region));
  });
  return promising;
}

std::vector<const Technique*> techniquesWorthATrial(const Region& region, std::string_view ofBuild) {
  std::vector<const Technique*> worth = promisingTechniques(region, ofBuild, /*isForced=*/true);
  std::erase_if(worth, [&](const Technique* technique) { return !technique->isWorthATrial(region); });
  return worth;
}

} // namespace approxcc
