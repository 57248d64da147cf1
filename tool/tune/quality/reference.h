#pragma once

#include "ir/measure.h"
#include "tune/quality/ignored.h"

namespace approxcc {

/// How far a result is from the exact one, in the field that is furthest.
struct Deviation {
  /// Finite, unless it is relative to exact zeros.
  double error = 0;
  /// Empty if there is no error, or no more than one field.
  std::string field;
  /// What would leave that field out. It may be empty.
  std::string ignoreFlag;
};

/// The exact program's result, against which trials are measured.
class Reference {
public:
  /// Throws Error if nothing of it can be compared.
  Reference(ProgramOutput exact, Measure measure, Ignored ignored = Ignored());

  /// Sentences for the user.
  [[nodiscard]] const std::vector<std::string>& notes() const { return remarks; }

  /// Throws Error if `output` has another shape, or NaN or infinity where the exact result has not.
  [[nodiscard]] Deviation compare(ProgramOutput output) const;

  /// The error of another exact run. Throws Error, with the lines and the remedy, if that is over `budget`.
  [[nodiscard]] double noiseOf(ProgramOutput again, double budget) const;

private:
  /// One for each field.
  [[nodiscard]] std::vector<double> errorsOf(const ProgramOutput& output) const;
  [[nodiscard]] std::string describeNoise(const ProgramOutput& again, const std::vector<double>& errors,
                                          double budget) const;

  Measure measure;
  Ignored ignored;
  ProgramOutput exact;
  std::vector<Field> fields;
  std::vector<std::string> remarks;
};

} // namespace approxcc
