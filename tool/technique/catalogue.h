#pragma once

#include "technique/technique.h"

#include <optional>
#include <string>
#include <vector>

namespace approxcc {

std::vector<const Technique*> techniques();

/// Null if there is none.
const Technique* techniqueNamed(std::string_view name);
/// Why a user cannot ask for that technique.
std::optional<std::string> whyNoCallTechnique(const std::string& name);

/// The one technique that the region's clause names, or else the build. Null if neither does.
const Technique* askedTechnique(const Region& region, std::string_view ofBuild);

/// That one, or else all that suit the region: at least one. The first speaks for all where none has more to offer.
std::vector<const Technique*> techniquesFor(const Region& region, std::string_view ofBuild);

inline const Technique& firstTechniqueFor(const Region& region) { return *techniquesFor(region, "").front(); }

/// Those of them that are worth a fit.
std::vector<const Technique*> promisingTechniques(const Region& region, std::string_view ofBuild,
                                                  bool isForced);
/// Those that are worth a fit if it is then timed.
std::vector<const Technique*> techniquesWorthATrial(const Region& region, std::string_view ofBuild);

} // namespace approxcc
