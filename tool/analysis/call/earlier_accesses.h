#pragma once

#include "analysis/call/executor.h"

namespace approxcc {

enum class EarlierAccess : std::uint8_t {
  None,
  /// The address is valid.
  Any,
  /// The thread also stored there since its last barrier, so no other thread does.
  OwnStore,
};

/// What each thread that reaches a statement's region has done to a slot on its way, in the same function.
EarlierAccess earlierAccessTo(std::size_t slot, const Parsed& parsed, const Subject& subject,
                              const Outside& outside);

} // namespace approxcc
