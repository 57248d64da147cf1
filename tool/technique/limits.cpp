#include "technique/limits.h"

#include "ir/scalar.h"

namespace approxcc {

std::optional<double> Limits::finish(double result, ScalarType type) const {
  double y = roundToType(result, workingType(type));
  if (std::isnan(y) || std::abs(y) > traitsOf(type).largest) return std::nullopt;
  if (low) y = std::max(y, boundFor(*low, type));
  if (high) y = std::min(y, boundFor(*high, type));
  return roundToType(y, type);
}

std::string Limits::code(const std::string& result, std::size_t index, ScalarType type) const {
  std::string lines =
      text("  {0} y{1} = {2};\n  trusted &= rt::fits(y{1}, {3});\n", traitsOf(workingType(type)).carrier,
           index, result, literal(traitsOf(type).largest, type));
  if (low) lines += text("  y{0} = rt::atLeast(y{0}, {1});\n", index, literal(*low, type));
  if (high) lines += text("  y{0} = rt::atMost(y{0}, {1});\n", index, literal(*high, type));
  return lines;
}

std::string Limits::line() const {
  return objectInOneLine({{"low", inOneLine(low)}, {"high", inOneLine(high)}});
}

bool mapMembers(Members& map, Limits& limits) {
  return map("low", limits.low) && map("high", limits.high) &&
         map.require(std::isfinite(limits.low.value_or(0)) && std::isfinite(limits.high.value_or(0)), "low",
                     "expected finite numbers");
}

} // namespace approxcc
