#pragma once

#include "store/store.h"
#include "technique/network/candidate.h"
#include "technique/network/network.h"

namespace approxcc {

inline std::string version1Text() { return readFile(APPROXCC_SOURCE_DIR "/test/unit/store/version1.json"); }

/// A linear model of `lineRegion`, with an l2 error of 0.2% and a cost of 50 ps.
inline Variant lineVariant() { return parseRegionFile(version1Text()).variants.at("00000000000000aa"); }

inline Candidate lineModel() { return dynamic_cast<const Candidate&>(*lineVariant().fits.at(0)->choice({})); }

/// A region of `source`, which is created, that could be sampled and is worth approximating.
inline Region lineRegion(const Path& source, const std::string& fingerprint = "aa") {
  writeFile(source, "");
  Region region{.name = "line", .qualifiedName = "shapes::line", .location = {source, 3, 1}};
  region.inputs = {Input{{.name = "x"}, Range{0, 2}}};
  region.outputs = {Output{{.name = "return"}, Metric::L2}};
  region.codeHash = "code";
  region.fingerprint = fingerprint;
  region.exactCost = 500;
  region.hostSource = "// never built";
  return region;
}

} // namespace approxcc
