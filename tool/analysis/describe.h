#pragma once

#include "analysis/frontend/marks.h"

namespace approxcc {

/// Describes the code that pragma number `pragma` marks, in one instantiation. An unsafe or unsupported one gets
/// its refusal. Throws ClauseError.
Region describeRegion(const Parsed& parsed, const Marks& marks, std::size_t pragma, const Subject& subject,
                      const Clauses& clauses);

/// Why Clang's errors leave no region of the file to be trusted, if they do.
std::optional<Diagnostic> fileWideError(const Parsed& parsed, const Marks& marks);

Diagnostic explainParseError(const Parsed& parsed, const ParseError& error);

} // namespace approxcc
