#pragma once

#include "formats/table.h"

namespace approxcc {

/// Keeps, of all rows shown to it, those with the least and the greatest finite value of each input.
class ExtremeRows {
public:
  /// The inputs are the first so many columns.
  explicit ExtremeRows(std::size_t inputs) : lowest(inputs), highest(inputs) {}

  void consider(Row row);
  /// A row that holds several extremes is appended once.
  void appendTo(Table& table) const;

private:
  std::vector<std::vector<double>> lowest;
  std::vector<std::vector<double>> highest;
};

} // namespace approxcc
