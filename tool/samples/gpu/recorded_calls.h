#pragma once

#include "samples/samples.h"

#include <approxcc/protocol/statistics.h>

namespace approxcc {

/// The merge of those of `all` that are of the region's code, whatever its clauses were. It may be empty.
Statistics statisticsOf(const Region& region, const std::vector<Statistics>& all);

/// The calls that programs kept for a refit, without a few stray ones that would stretch the domain.
class RecordedCalls {
public:
  /// Keeps a reference to `region`. Throws Error unless the statistics are empty or have its values.
  RecordedCalls(const Region& region, const Statistics& statistics);

  [[nodiscard]] bool isEmpty() const { return audited.empty() && outside.empty(); }

  /// The region, with ranges that also cover these calls and the domain of the model that ran.
  [[nodiscard]] Region widened() const;

  /// All the calls, and not so many of the earlier ones that they would drown.
  [[nodiscard]] Samples addedTo(const Samples& earlier) const;

  /// Calls inside and outside the old domain, as the programs mixed them. With no audit, `earlier` stands in.
  [[nodiscard]] Samples inProportion(const Samples& earlier) const;

private:
  using Rows = std::vector<std::vector<double>>;

  const Region& region;
  Rows audited;
  Rows outside;
  /// For each input.
  std::vector<Range> spans;
  double outsideShare = 0;
};

} // namespace approxcc
