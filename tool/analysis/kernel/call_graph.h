#pragma once

#include "analysis/kernel/influence_trace.h"

namespace approxcc {

/// Who calls whom in a source, with each instantiation on its own.
struct CallGraph {
  /// The functions that are regions or hold one, and all device code that may reach those.
  FunctionSet leadToRegions;
  /// Those of them that the user's device code does not call: kernels, and what a library or another source may call.
  std::vector<const FunctionDecl*> entries;
  /// By a call's last token, what it calls in all instantiations, each as it is written. Null for no plain function.
  std::map<SourceLocation, std::set<const FunctionDecl*>> calleesAt;
};

CallGraph callGraphOf(const MarkedSource& source);

} // namespace approxcc
