#pragma once

#include "quality/output.h"

namespace approxcc {

/// The values at one place of all lines that read alike: a column of a table, or one labelled number.
struct Field {
  /// The first of those lines.
  const TextLine* line = nullptr;
  /// Empty outside a table.
  std::string title;
  /// Its title, label and unit.
  std::string caption;
  std::vector<std::size_t> indices;
};

/// In the order of the text, into which they point.
std::vector<Field> fieldsOf(const ProgramOutput& output);

/// `line 3 ('took # ms')`.
std::string describeLine(const TextLine& line);

/// The same, with the field's place and title where the line has several.
std::string describeField(const Field& field);

} // namespace approxcc
