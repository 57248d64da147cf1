#pragma once

#include "formats/columns.h"
#include "formats/table.h"

#include <iosfwd>

namespace approxcc {

/// Streams the requested columns. Throws Error, perhaps after some rows: a later one can make them ambiguous.
void readCsvRows(std::istream& stream, const Request& request, const RowSink& sink);

} // namespace approxcc
