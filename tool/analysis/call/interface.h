#pragma once

#include "analysis/call/executor.h"
#include "analysis/frontend/clauses.h"

namespace approxcc {

/// What a region takes and gives, without what its clauses add.
struct Interface {
  std::vector<Input> inputs;
  std::vector<Output> outputs;
  /// The slot of each input.
  std::vector<std::size_t> inputSlots;

  /// For each output: its slot, or else its offset in the result.
  std::vector<std::variant<std::size_t, std::int64_t>> outputPlaces;
  /// For each output: what it is, and when it is written.
  std::vector<std::pair<Scalar, Scalar>> outputValues;
  std::vector<Copy> copies;
  /// What must all hold for one output or another to be written.
  std::vector<Conjunct> writeConditions;
  /// Slots that only decide addresses and conditions, or are only copied.
  Sources helpers;
  /// Issue slots of the conditions and addresses, which a network does not save.
  double conditionCost = 0;
  /// See Site::mustBeApart.
  std::vector<std::string> mustBeApart;
  /// Every name that a clause may use: those above, and parameters and memory that decide nothing.
  std::vector<std::string> knownNames;
};

/// Infers a region's inputs and outputs from its abstract execution. Adds what it refuses to the trace's causes.
Interface inferInterface(const Parsed& parsed, const Subject& subject, Executor& executor,
                         const Clauses& clauses);

// aliasing.cpp
/// Generated code reads all inputs first, and then stores each output once, in `storeOrder`. That changes the result
/// where two slots are one address and the region uses them in another order. Returns what to compare at run
/// time. `needed` are the slots that generated code reads, and `readable` those that it may.
std::vector<std::string> checkAliasing(const Subject& subject, Executor& executor, const Sources& readable,
                                       const Sources& needed, const std::vector<std::size_t>& storeOrder);

} // namespace approxcc
