#pragma once

#include "ir/region.h"

#include <string>

namespace approxcc {

/// The shortest text that reads back as the same value of its type. Empty for an output that was not written.
std::string csvNumber(double value, ScalarType type);

/// Quoted where it has to be.
std::string csvText(const std::string& text);

} // namespace approxcc
