#pragma once

#include "technique/technique.h"

namespace approxcc {

/// Contractions as tiled products on tensor cores, in the cheapest precision that a profile showed to meet the budget.
const Technique& matrixTechnique();

} // namespace approxcc
