#pragma once

#include "analysis/contraction/kernel_code.h"

namespace approxcc::contraction {

struct StatedIndex {
  std::string name;
  /// It runs from 0 up to and without this.
  Code end;
};

/// The arguments of `matmul(...)`.
struct Statement {
  Code target;
  /// For `target = ... sum(product) ...`: that value, with `approxcc_sum` for the sum. Empty for `target += product`.
  Code epilogue;
  std::vector<Code> factors;
  std::vector<StatedIndex> indices;
  std::vector<Code> conditions;
};

/// There is at least one argument. Throws ClauseError.
Statement parseStatement(const KernelCode& kernel, const std::vector<ClauseTokens>& arguments);

} // namespace approxcc::contraction
