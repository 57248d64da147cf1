#pragma once

#include "model/candidate.h"

#include <optional>
#include <string>

namespace approxcc {

/// Why no network can make the region faster, by its estimated cost alone. Nothing if one might.
std::optional<std::string> whyNoGain(const Region& region);

/// Why this network does not. Nothing if it does.
std::optional<std::string> whyNoGain(const Region& region, const Candidate& candidate);

} // namespace approxcc
