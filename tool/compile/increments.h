#pragma once

#include "formats/table.h"
#include "technique/model.h"

namespace approxcc {

/// Warns of an output that is mostly one of the inputs, as a running sum is, where the model's error is much of the rest.
std::optional<Diagnostic> checkIncrements(const Region& region, const Table& samples, const Model& model);

} // namespace approxcc
