#pragma once

#include "quality/incidental.h"
#include "quality/measure.h"
#include "quality/output.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace approxcc {

/// The exact program's result, against which trials are measured.
class Reference {
public:
  /// From two runs of the exact program. Throws Error if they cannot be compared, or hold only timings.
  /// `runAgain` gives a further run's result, where two cannot tell a timing from a result.
  Reference(ProgramOutput first, ProgramOutput second, Measure measure,
            llvm::function_ref<ProgramOutput()> runAgain);

  /// The error of the second exact run against the first.
  [[nodiscard]] double noise() const { return ownError; }
  /// Sentences for the user: which timings or other varying text were left out, and which numbers vary.
  [[nodiscard]] const std::vector<std::string>& notes() const { return incidentals.notes; }
  /// Differs between references that leave out different numbers.
  [[nodiscard]] std::string hashOfLeftOut() const;

  /// Finite, unless a relative metric divides by an exact zero.
  /// Throws Error if `output` has another shape, or NaN or infinity where the exact result has not.
  [[nodiscard]] double errorOf(const ProgramOutput& output) const;

private:
  [[nodiscard]] bool isCompared(std::size_t index) const;
  [[nodiscard]] double errorWithout(const std::vector<bool>& skipped, const ProgramOutput& output) const;

  ProgramOutput exact;
  Measure measure;
  Incidentals incidentals;
  double ownError = 0;
};

} // namespace approxcc
