#pragma once

#include "model/candidate.h"

#include <string>

namespace approxcc {

/// Source that defines `namespace SYMBOL`, and needs <approxcc/network.h> before it. The namespace holds
///
///     struct Result { bool approximated; T0 out0; ...; constexpr explicit operator bool() const; };
///     __device__ Result approximate(A0 in0, ...);
///
/// with an argument for each of the region's inputs and a member for each of its outputs.
/// Throws Error unless the candidate fits the region.
std::string modelCode(const Region& region, const Candidate& candidate, const std::string& symbol);

/// The same, but `approximate` takes one more argument, `bool isWanted`, without which it declines.
std::string steerableModelCode(const Region& region, const Candidate& candidate, const std::string& symbol);

} // namespace approxcc
