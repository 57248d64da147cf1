#pragma once

#include "ir/contraction.h"
#include "ir/landmark.h"
#include "ir/region.h"

#include <string>
#include <vector>

namespace approxcc {

/// A matrix region that is a call of cuBLAS in host code. Where a run chooses the call's type or transposes, each case is a
/// region of its own, as a template's instantiations are. So a build compiles only those that the profile met.
struct LibraryCall {
  /// Once macros are expanded: `cublasSgemm_v2`.
  std::string function;
  /// The function's. The output is `c`.
  std::vector<ContractionParameter> parameters;
  /// Makes the runtime's `Arguments` of those.
  std::string description;
  /// Several if a macro repeats the call.
  std::vector<LaunchPlace> places;

  bool transposesA = false;
  bool transposesB = false;
  bool hasOtherCases = false;
};

/// Null for any other region.
inline const LibraryCall* libraryCallOf(const Region& region) {
  return region.refusal || !region.contraction ? nullptr : region.contraction->libraryCall.get();
}

/// Whether it is one of the regions that a pragma in a template, or before a call with several cases, makes.
inline bool isInstantiation(const Region& region) {
  return !region.site.instantiationTest.empty() ||
         (libraryCallOf(region) && libraryCallOf(region)->hasOtherCases);
}

/// A trial times a marked call as a kernel, whose name is the function's and then this. `region` is an identifier.
inline std::string timedCallEnding(const std::string& region) { return "_in_" + region; }

} // namespace approxcc
