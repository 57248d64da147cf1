#pragma once

#include "store/region_file.h"

// What changes in a file of version 1 as it is read.
namespace approxcc {

/// A reason without the call, or the line of the program's output, that it quotes.
std::string withoutQuotations(const std::string& reason);

/// Nothing tells whether its worst calls were recorded or made up.
void removeWorstCalls(Candidate& model);

void migrateFromVersion1(Variant& variant);

} // namespace approxcc
