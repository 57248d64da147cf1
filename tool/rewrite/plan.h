#pragma once

#include "model/candidate.h"
#include "rewrite/matrix_plan.h"

#include <cstdint>
#include <variant>

namespace approxcc {

struct KeepExact {};
struct RecordCalls {};

/// Where the calls that a network does not answer run: at once, or in a second kernel.
enum class Fallback : std::uint8_t { InPlace, Deferred };

struct NetworkPlan {
  /// Its doubt, and its fixed share of exact warps, are part of it.
  Candidate candidate;
  /// Launches that do not qualify fall back in place whatever this says.
  Fallback fallback = Fallback::InPlace;
  /// Builds in run-time control.
  bool isControlled = false;
};

/// What to do with one region.
using Plan = std::variant<KeepExact, RecordCalls, NetworkPlan, MatrixPlan>;

} // namespace approxcc
