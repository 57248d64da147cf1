#pragma once

#include "formats/columns.h"
#include "formats/npy_header.h"
#include "formats/table.h"

namespace approxcc {

/// Whether the field is a float, an integer or a bool of a size that `valueAt` reads.
bool isNumber(const NpyField& field);
double valueAt(const char* source, const NpyField& field);

/// Streams the requested columns from a stream that is just past its header. Throws Error.
void readNpyRows(std::istream& stream, const NpyHeader& header, const Request& request, const RowSink& sink);

} // namespace approxcc
