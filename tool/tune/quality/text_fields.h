#pragma once

#include "tune/quality/fields.h"

#include <span>

// How the numbers of a text fall into fields.
namespace approxcc {

std::vector<Field> textFields(const ProgramOutput& output);

/// The fields of the JSON documents among the lines, by their paths and by the strings beside them. A number inside a longer string is in none.
std::vector<Field> jsonFields(std::span<const TextLine> lines);

} // namespace approxcc
