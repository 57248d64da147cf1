#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace approxcc {

enum class DecimalMark : std::uint8_t { None, Point, Comma };

struct CellNumber {
  double value = 0;
  DecimalMark mark = DecimalMark::None;
  /// As in `1,234` and `1.234`. `value` takes the mark as a decimal one.
  bool markMayGroupThousands = false;
};

/// Reads a number as C, Fortran, Python and spreadsheets write it, in any locale.
std::optional<CellNumber> parseNumber(std::string_view cell);

} // namespace approxcc
