#pragma once

#include "tune/quality/fields.h"

#include <regex>

namespace approxcc {

/// What `tune --ignore` leaves out of a text.
class Ignored {
public:
  /// Throws Error for one that is no regular expression.
  explicit Ignored(const std::vector<std::string>& patterns = {});

  /// Without the numbers whose line, column or key matches. `leftOut` gets the names of their fields.
  [[nodiscard]] ProgramOutput apply(ProgramOutput output, std::vector<std::string>* leftOut = nullptr) const;

  /// For each value of a text, whether it is left out.
  [[nodiscard]] std::vector<bool> find(const ProgramOutput& output, const std::vector<Field>& fields) const;

  [[nodiscard]] bool isEmpty() const { return expressions.empty(); }

private:
  std::vector<std::regex> expressions;
};

/// `--ignore '^took +.+ +ms$'`, which leaves out one of the fields and no value that is wanted. Empty if none does.
std::string ignoreFlag(const ProgramOutput& output, const std::vector<Field>& fields, const Field& field,
                       const std::vector<bool>& isWanted);

} // namespace approxcc
