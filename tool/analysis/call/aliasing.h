#pragma once

#include "analysis/call/executor.h"

#include <utility>
#include <vector>

namespace approxcc {

/// Generated code reads all inputs first, and then stores each output once, in `storeOrder`. That changes the result
/// where two slots are one address and the region uses them in another order. Returns the pairs of slots to compare
/// at run time, and refuses where they may well be the same. `needed` are the slots that generated code reads.
std::vector<std::pair<std::size_t, std::size_t>> checkAliasing(const Subject& subject,
                                                               const Executor& executor,
                                                               const Sources& needed,
                                                               const std::vector<std::size_t>& storeOrder);

} // namespace approxcc
