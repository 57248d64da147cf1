#pragma once

#include "ir/region.h"

namespace approxcc {

struct ExclusionCode {
  /// Definitions that the tests need.
  std::string tables;
  /// For each exclusion, an expression of type bool in `in0`, `in1`, ...
  std::vector<std::string> tests;
};

ExclusionCode exclusionCode(const Region& region, std::span<const Formula> exclusions);

} // namespace approxcc
