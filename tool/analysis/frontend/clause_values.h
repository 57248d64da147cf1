#pragma once

#include "analysis/frontend/clauses.h"
#include "analysis/frontend/subject.h"

namespace approxcc {

/// A pragma's numbers, in one instantiation.
struct ClauseValues {
  double budget = Region().budget;
  std::optional<double> floor;
  /// One for each of `Clauses::ranges`.
  std::vector<Range> ranges;
};

/// Evaluates the clauses' constant expressions where the region stands. Throws ClauseError.
ClauseValues evaluateClauses(const Subject& subject, const Clauses& clauses);

/// Gives a region with inputs and outputs its budget, metrics and ranges. Throws ClauseError for a name that is
/// not among `knownNames`.
void applyClauses(Region& region, const Clauses& clauses, const ClauseValues& values,
                  const std::vector<std::string>& knownNames);

} // namespace approxcc
