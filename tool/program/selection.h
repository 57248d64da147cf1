#pragma once

#include "compile/standing.h"
#include "program/sources.h"

#include <string>
#include <vector>

namespace approxcc {

/// A region with all that it was found in. It points into the sources.
struct FoundRegion {
  const Source* source;
  const AnalysedPass* pass;
  const Region* region;

  [[nodiscard]] StoreEntry entry() const { return StoreEntry(*region, source->options.store); }
  [[nodiscard]] SampleCache samples() const { return entry().samplesOf(*region); }
  [[nodiscard]] Standing standing() const { return standingOf(*region, source->file, source->options); }

  /// Whether or not a build would gain by its approximation.
  [[nodiscard]] Standing forcedStanding() const {
    return standingOf(
        *region, source->file,
        {.force = true, .store = source->options.store, .technique = source->options.technique});
  }
};

/// Each region of the sources with its standing, and each of the two once. `show` also gets the settings of its pass.
void forEachStanding(
    const std::vector<Source>& sources,
    const std::function<void(const FoundRegion&, const Standing&, const std::vector<Setting>&)>& show);

/// In the order of the sources. The same code in two passes or two sources, which one variant serves, comes once.
std::vector<FoundRegion> distinctRegions(const std::vector<Source>& sources);

/// The regions of the one pragma that `name` means: by name, qualified name, signature or `FILE:LINE`.
/// An empty name means the only pragma. Throws Error, with the choices, if there is none or several.
std::vector<FoundRegion> regionsNamed(const std::vector<FoundRegion>& regions, const std::string& name);

/// The same, where templates, macros and architectures must not give that pragma several regions either.
FoundRegion oneRegionNamed(const std::vector<FoundRegion>& regions, const std::string& name);

} // namespace approxcc
