#pragma once

#include "analysis/contraction/reduction.h"

namespace approxcc::contraction {

/// The one element that a thread writes. Throws Refusal.
const Expr* findOutput(const KernelCode& kernel, const Reduction& reduction);

/// The stores that only copy the sum's element to another one, as `c[j][i] = c[i][j]` does.
std::vector<const Expr*> findMirrors(const KernelCode& kernel, const Reduction& reduction);

struct EpilogueRequest {
  /// What takes the loops' place.
  Code addend = code("+= approxcc_sum");
  /// Holds if the loops run at all. It matters only to a sum in memory.
  Code loopsRun;

  /// The thread is unknown: what depends on it is left out, except for the variables in `known`.
  bool isStated = false;
  std::map<std::string, Code> known;
  /// What is written in the output's place. It may be empty.
  Code element;
};

struct Epilogue {
  /// A block: the kernel without its loops, and with its store made to `approxcc_out`.
  Code code;
  bool readsOutput = false;
  /// It reads the output before it has stored to it.
  bool readsOldOutput = false;
};

/// Throws Refusal.
Epilogue epilogueOf(const KernelCode& kernel, const Reduction& reduction, const EpilogueRequest& request);

// sum_uses.cpp
/// The sum is approximate, so it may decide on no address, and on no load or store. `output` is what the kernel's
/// stores write. Throws Refusal.
void checkUsesOfSum(const KernelCode& kernel, const Reduction& reduction, const Code& output);

} // namespace approxcc::contraction
