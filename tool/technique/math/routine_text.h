#pragma once

#include "technique/math/functions.h"

// A routine with its modes, as the store keeps it. docs/formats.md, "Copies", gives the form.

namespace approxcc::math {

/// A line for each statement.
std::vector<std::string> printRoutine(const Node& whole);

/// Throws Error unless the lines hold one routine. It may still be unsound.
Node parseRoutine(const std::vector<std::string>& lines);

/// Throws Error, saying why, unless it can be run and printed for so many inputs and outputs.
void validateRoutine(const Node& whole, std::size_t inputs, std::size_t outputs);

} // namespace approxcc::math
