#pragma once

#include "model/candidate.h"
#include "samples/table.h"

namespace approxcc {

/// Warns of an output that is mostly one of the inputs, as a running sum is, where the model's error is much of the rest.
std::optional<Diagnostic> checkIncrements(const Region& region, const Table& samples, const Candidate& model);

} // namespace approxcc
