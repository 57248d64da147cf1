#include "formats/csv_output.h"

#include "formats/table.h"

#include <array>
#include <charconv>
#include <cmath>

namespace approxcc {
namespace {

template <class... Arguments> std::string digits(Arguments... arguments) {
  // Enough for the largest double without an exponent.
  std::array<char, 320> buffer{};
  return {buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), arguments...).ptr};
}

} // namespace

std::string csvNumber(double value, ScalarType type) {
  if (isUnwritten(value)) return "";
  if (std::isnan(value)) return "nan";
  if (type == ScalarType::Bool || type == ScalarType::Integer)
    return digits(std::round(value) + 0.0, std::chars_format::fixed);
  return type == ScalarType::Double ? digits(value) : digits(static_cast<float>(value));
}

std::string csvText(const std::string& text) {
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

} // namespace approxcc
