#include "model/digits.h"

#include <array>
#include <charconv>

namespace approxcc {
namespace {

template <class Real> std::string digitsOf(Real number) {
  std::array<char, 32> buffer{};
  return {buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), number + Real{0}).ptr};
}

} // namespace

std::string shortestDigits(double number) { return digitsOf(number); }

std::string shortestDigits(float number) {
  std::string digits = digitsOf(number);
  double wide = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), wide);
  return static_cast<float>(wide) == number ? digits : digitsOf(static_cast<double>(number));
}

} // namespace approxcc
