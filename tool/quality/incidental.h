#pragma once

#include "quality/output.h"

namespace approxcc {

/// Which numbers of a result are not what the program computes.
struct Incidentals {
  /// For each value, or empty for none: timings and the like, which are never compared.
  std::vector<bool> leftOut;
  /// The same for counts, row numbers and opacity, whose size could hide the error of the rest.
  std::vector<bool> labels;
  /// Sentences for the user.
  std::vector<std::string> notes;
};

/// From two exact runs, which have equally many values.
Incidentals findIncidentals(const ProgramOutput& first, const ProgramOutput& second);

/// The values that are named like timings, and that may be the same in the two runs by mere chance.
std::vector<std::size_t> possibleTimings(const ProgramOutput& first, const ProgramOutput& second);

} // namespace approxcc
