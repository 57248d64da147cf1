#pragma once

#include "commands/sources.h"
#include "store/store.h"

#include <string>
#include <vector>

namespace approxcc {

/// A region with all that it was found in. It points into the sources.
struct FoundRegion {
  const Source* source;
  const AnalysedPass* pass;
  const Region* region;

  [[nodiscard]] StoreEntry entry() const { return StoreEntry(*region, source->options.store); }
};

/// Equal for the same code in two passes or two sources, which one variant serves.
std::string identityOf(const Region& region);

/// Each identity once, in the order of the sources.
std::vector<FoundRegion> distinctRegions(const std::vector<Source>& sources);

/// The regions of the one pragma that `name` means: by name, qualified name, signature or `FILE:LINE`.
/// An empty name means the only pragma. Throws Error, with the choices, if there is none or several.
std::vector<FoundRegion> regionsNamed(const std::vector<FoundRegion>& regions, const std::string& name);

/// The same, where templates, macros and architectures must not give that pragma several regions either.
FoundRegion oneRegionNamed(const std::vector<FoundRegion>& regions, const std::string& name);

} // namespace approxcc
