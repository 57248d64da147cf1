#pragma once

#include "quality/output.h"

#include <llvm/ADT/STLFunctionalExtras.h>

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

/// From exact runs, which have equally many values. Where a timing may be the same twice by chance, `second` takes
/// the value from `runAgain` that differs the most.
Incidentals findIncidentals(const ProgramOutput& first, ProgramOutput& second,
                            llvm::function_ref<ProgramOutput()> runAgain);

} // namespace approxcc
