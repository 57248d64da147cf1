#pragma once

#include "technique/technique.h"

#include <optional>
#include <string>
#include <vector>

namespace approxcc {

std::vector<const Technique*> techniques();

/// Those that suit the region: at least one. The first speaks for all where none has more to offer.
inline std::vector<const Technique*> techniquesFor(const Region& region) {
  std::vector<const Technique*> suited = techniques();
  std::erase_if(suited, [&](const Technique* technique) { return !technique->suits(region); });
  return suited;
}

inline const Technique& firstTechniqueFor(const Region& region) { return *techniquesFor(region).front(); }

/// Nothing if some technique might make the region faster.
inline std::optional<std::string> whyNoGain(const Region& region) {
  for (const Technique* technique : techniquesFor(region))
    if (!technique->whyNoGain(region)) return std::nullopt;
  return firstTechniqueFor(region).whyNoGain(region);
}

} // namespace approxcc
