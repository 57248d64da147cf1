#pragma once

#include <string>

namespace approxcc {

/// The fewest digits that read back as the same finite number, also when a float is read as a double first.
std::string shortestDigits(double number);
std::string shortestDigits(float number);

} // namespace approxcc
