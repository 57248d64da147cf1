#pragma once

#include "formats/table.h"
#include "ir/region.h"

namespace approxcc {

/// Chooses where in their ranges a region's inputs are sampled. Every value is one of its input's own type.
/// A longer table starts with the rows of a shorter one. Both throw Error if a range holds no such value.

/// A scrambled Halton sequence: even in each range, or in its logarithm.
Table interiorPoints(const Region& region, std::size_t count, std::uint64_t seed);

/// Distinct corners and points on faces and edges. There may be fewer than `count`.
Table boundaryPoints(const Region& region, std::size_t count, std::uint64_t seed);

} // namespace approxcc
