#pragma once

#include "analysis/contraction/words.h"
#include "ir/diagnostic.h"

namespace approxcc::contraction {

struct StatedIndex {
  std::string name;
  /// It runs from 0 up to and without this.
  Words end;
};

/// The arguments of `matmul(...)`.
struct Statement {
  Words target;
  /// For `target = ... sum(product) ...`: that value, with `approxcc_sum` for the sum. Empty for `target += product`.
  Words epilogue;
  std::vector<Words> factors;
  std::vector<StatedIndex> indices;
  std::vector<Words> conditions;
};

/// There is at least one argument. Throws ClauseError at `location`.
Statement parseStatement(const std::vector<Words>& arguments, const Location& location);

} // namespace approxcc::contraction
