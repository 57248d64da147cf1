#pragma once

#include "formats/columns.h"
#include "formats/line_reader.h"

namespace approxcc {

struct CsvHeader {
  std::string line;
  char separator = ',';
  std::size_t cellCount = 0;
  /// Of each requested column.
  std::vector<std::size_t> positions;
};

/// Finds the row that names the requested columns, and leaves `lines` after it. Throws Error.
CsvHeader readCsvHeader(LineReader& lines, const Request& request);

} // namespace approxcc
