#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace approxcc {

enum class ToolkitEffect : std::uint8_t {
  /// The result depends on the arguments alone, and on what pointers to const point at.
  Pure,
  /// The same, and it writes one value through each pointer or reference to non-const.
  WritesArgument,
  ThreadIndex,
  Refused,
};

/// How a function makes threads work together.
enum class Cooperation : std::uint8_t { None, Barrier, Warp };

struct ToolkitFunction {
  ToolkitEffect effect = ToolkitEffect::Pure;
  /// Issue slots for float arguments, where one fused multiply-add takes 1.
  double cost = 0;
  /// For a refused function: what it is, to follow "it is".
  std::string_view what;
  Cooperation cooperation = Cooperation::None;
};

/// Classes a function of the CUDA toolkit or the standard library by its unqualified name.
/// The body of a function that the table lacks is analysed like any other.
std::optional<ToolkitFunction> toolkitFunction(std::string_view name);

} // namespace approxcc
