#pragma once

#include "analysis/kernel/item_trace.h"

namespace approxcc {

/// Decides which of an item's accesses may be reordered or repeated, and writes the checks that are left for a launch.
class LaunchChecks {
public:
  LaunchChecks(const Parsed& parsed, const ItemTrace& trace) : parsed(&parsed), trace(&trace) {}

  /// The rounds of one thread's grid-stride loops may run in any order. Throws Refusal.
  void requireIndependentRounds();
  /// A replay may make these accesses again. Throws Refusal.
  void requireRepeatable(const std::set<std::size_t>& accesses);

  /// See LaunchCheck::code.
  [[nodiscard]] std::string code() const;

private:
  /// Steps in the order of the runtime's Footprint::strides.
  struct Shape {
    Polynomial first;
    Polynomial last;
    std::array<Polynomial, 2 * kAxes> strides;
  };

  [[nodiscard]] std::optional<Shape> shapeOf(const Access& access) const;
  [[nodiscard]] bool surelyMeet(const Access& written, const Access& other) const;
  [[nodiscard]] bool needsCheck(const Access& written, const Access& other, const char* risk) const;
  void addCheck(const char* function, const Access& written, const Access& other);
  std::size_t footprintOf(const Access& access);

  const Parsed* parsed;
  const ItemTrace* trace;
  std::vector<std::string> footprints;
  std::set<std::string> checks;
};

} // namespace approxcc
