// Small helpers for launching kernels.
#pragma once

#include "device.h"

namespace harness {

inline int blocksFor(int items, int perBlock) { return (items + perBlock - 1) / perBlock; }

template <class Item> Item* upload(const std::vector<Item>& items) { return repeat(items, items.size()); }

} // namespace harness
