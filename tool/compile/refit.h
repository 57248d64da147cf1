#pragma once

#include "compile/fitting.h"
#include "samples/gpu/statistics.h"

namespace approxcc {

struct RefitRequest {
  FitOrder fit;
  /// The calls that programs recorded. It may be empty.
  Statistics statistics;
  /// Fail, unless a model of the stored one's shape meets the budget.
  bool mustKeepShape = false;
};

/// Fits again, to the earlier samples and the recorded calls, and widens the domain to cover those. Prefers the
/// stored model's shape, which a running program can load. The caller holds `StoreEntry::lockForFitting`.
/// Throws Error, with the store's models as they were, unless a model meets the budget.
std::vector<Diagnostic> refitAndStore(const Region& region, const Options& options,
                                      const RefitRequest& request);

} // namespace approxcc
