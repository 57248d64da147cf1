#pragma once

#include "analysis/execution/executor.h"

#include <utility>
#include <vector>

namespace approxcc {

/// Generated code reads all inputs before it writes any output, so a read that follows a write must not be of the
/// same address. Returns the pairs of slots to compare at run time, and refuses where they may well be the same.
/// `needed` are the slots that generated code reads.
std::vector<std::pair<std::size_t, std::size_t>>
checkAliasing(const Subject& subject, const Executor& executor, const Sources& needed);

} // namespace approxcc
