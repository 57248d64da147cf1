#pragma once

#include "technique/network/candidate.h"

namespace approxcc {

using WeightVector = std::array<std::uint32_t, 4>;

/// A valid candidate's layers, laid out as runtime/approxcc/protocol/network_layout.h describes.
/// A network with no features is packed as if it had one.
std::vector<WeightVector> packWeights(const Candidate& candidate);

} // namespace approxcc
