#pragma once

#include "analysis/call/outside.h"

namespace approxcc {

inline constexpr const char* kSharedBeyondRegion =
    "its threads write '{0}', which code outside it uses too; move each use of that into the region";

/// The shared variables through which the threads of a block's region pass values to each other.
///
/// Any thread may have stored any element, so a load depends on all that was stored. It depends on the thread only
/// through its index: in a program with no race, threads that read one element get one value.
class Scratch {
public:
  Scratch(const Outside& outside, const Trace& trace) : outside(outside), trace(trace) {}

  Scalar allocate(const VarDecl* variable);
  [[nodiscard]] bool holds(const Place& place) const { return variables.contains(place.object); }
  [[nodiscard]] bool holds(const Scalar& pointer) const;
  [[nodiscard]] bool isUsed() const { return !variables.empty(); }

  [[nodiscard]] Sources load(const Place& place, const Route& route) const;
  void store(const Place& place, const Scalar& value, const Route& route);
  /// Notes that other threads may see a value, and returns what their view of it depends on.
  Sources share(const Sources& value);

  /// All that threads pass on. A load in a loop may see a store that comes later, so each output depends on all of it.
  Sources sources;

private:
  struct Variable {
    const VarDecl* declaration = nullptr;
    /// For each store, the turns before it that all threads take alike, and so may all miss.
    std::vector<Route> setOn;
  };

  const Outside& outside;
  const Trace& trace;
  std::map<int, Variable> variables;
};

} // namespace approxcc
