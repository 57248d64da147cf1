#pragma once

#include "ir/routine.h"

#include <map>

namespace approxcc::routine {

/// Takes away all that no output needs. Throws Error if an Unknown is left.
void prune(Node& whole);

/// Declares each variable where it gets its first value, or else at the start of its function.
void addDeclarations(Node& whole, const std::map<std::string, Node>& declarations);

} // namespace approxcc::routine
