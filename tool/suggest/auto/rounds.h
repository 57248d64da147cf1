#pragma once

#include "ir/draft.h"
#include "suggest/suggestion.h"
#include "tune/tuning.h"

namespace approxcc {

/// What the tunings of some prospects came to.
struct Findings {
  /// Indices of the prospects that deserve their pragmas.
  std::vector<std::size_t> kept;
  /// Of those and of the user's own regions, or of all that were tried together if none is kept.
  std::optional<tuning::Record> record;
  std::vector<tuning::LeftExact> leftExact;
  /// The time limit has kept some code from its chance.
  bool isLate = false;
};

std::vector<Annotation> annotationsFor(const Outlook& outlook, const std::vector<std::size_t>& prospects);

/// Tunes the best prospects together. Where one stays exact, the next tuning has the best code in it or round it.
/// Under --prepare it only prepares the first. Throws Error.
Findings tuneProspects(const Outlook& outlook, const Inputs& inputs, const TuneArguments& arguments,
                       const Deadline& deadline, const Draft& draft, Reporter& reporter);

} // namespace approxcc
