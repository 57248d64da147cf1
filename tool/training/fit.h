#pragma once

#include "model/candidate.h"
#include "support/versioned_json.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace llvm::json {
class Object;
class OStream;
} // namespace llvm::json

namespace approxcc {

/// The last two are only stored: for a region that was tuned but not fitted, and for an instantiation that its profile
/// never launched.
enum class Outcome : std::uint8_t { Approximated, Exact, OverBudget, Unfitted, Unlaunched };

/// The candidates that were fitted to a region's samples, and the choice among them.
struct Fit {
  Outcome outcome = Outcome::Exact;
  /// Why there is no choice.
  std::string reason;
  /// Index into `candidates`. Set exactly when the outcome is Approximated.
  std::optional<std::size_t> choice;
  std::vector<Candidate> candidates;
  bool operator==(const Fit&) const = default;
};

/// Reads the members that the trainer's result and a stored variant share. Throws Error, naming the member.
Fit readFit(const llvm::json::Object& object);

/// Writes those members into the object that `stream` has open.
void writeFit(llvm::json::OStream& stream, const Fit& fit);

} // namespace approxcc
