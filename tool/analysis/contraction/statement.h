#pragma once

#include "analysis/call/reach.h"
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
  /// The term is the square of the two factors' difference.
  bool isDistance = false;
  std::vector<StatedIndex> indices;
  std::vector<Code> conditions;
};

/// There is at least one argument. Throws ClauseError.
Statement parseStatement(const KernelCode& kernel, const std::vector<ClauseTokens>& arguments);

// stated_names.cpp
Names indexNames(const Statement& statement);
/// With the values of the kernel's locals in their places, but for those that have the name of an index.
Code inIndices(const KernelCode& kernel, const Code& piece, const Names& indices);

/// Puts the values of the kernel's locals in their places, all but the target's if that is a variable, and adds what else
/// the statement names to `reach`. Throws ClauseError for a name that means nothing there, and Refusal.
void resolveNames(const KernelCode& kernel, Statement& statement, Reach& reach);

/// The arguments that a checked launch must repeat. `used` is all that the tiled kernel names. Throws Refusal if the
/// kernel uses memory that the tiled one would not.
std::vector<std::string> shapeValuesOf(const KernelCode& kernel, const Names& used);

} // namespace approxcc::contraction
