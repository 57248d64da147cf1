#pragma once

#include "analysis/kernel/item_trace.h"
#include "ir/exact_calls.h"

/// The calls of regions that some device code makes, and what it does with their results.
namespace approxcc {

struct Magnifier {
  Hazard hazard = Hazard::Difference;
  /// Of the subtraction or the loop, in the user's code.
  SourceLocation location;
};

struct TracedCall {
  /// Index into TranslationUnit::regions.
  std::size_t region = 0;
  /// From the traced function to the one that is the region or holds it.
  std::vector<CallEdge> path;
  std::optional<Magnifier> magnifier;
};

struct InfluenceTrace {
  /// Code that a loop repeats is there several times.
  std::vector<TracedCall> calls;
  /// The code was too large to follow to its end.
  bool isCutShort = false;
};

using FunctionSet = llvm::DenseSet<const FunctionDecl*>;

/// `leadToRegions` are followed even where others would take too long.
InfluenceTrace traceInfluence(const MarkedSource& source, const FunctionSet& leadToRegions,
                              const FunctionDecl* function);

inline bool replacesCalls(const Region& region) { return !region.refusal && region.kind == RegionKind::Call; }

} // namespace approxcc
