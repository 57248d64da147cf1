#pragma once

#include "store/store.h"

namespace approxcc {

/// Version 1 of the store holds a region without `metric()` under `l2`. This is that variant, if the region now asks for
/// `l2`, or if what the variant runs is shown to meet `each`. Throws Error.
std::optional<Variant> adoptedFormerVariant(const Region& region, const StoreEntry& entry, Variant former);

} // namespace approxcc
