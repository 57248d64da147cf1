#pragma once

#include "analysis/frontend/subject.h"

namespace approxcc {

/// Whether it is a local variable or a parameter, and so belongs to one thread and one call.
bool isAutomatic(const ValueDecl* declaration);

/// Whether code outside the region may have made a pointer to an automatic variable.
bool addressEscapes(const Subject& subject, const VarDecl* variable);

enum class Liveness : std::uint8_t { Dead, MaybeLive, Live };

/// Whether what the region leaves in an automatic variable is read afterwards.
/// `isReadFirst` says that the region reads it before writing it.
Liveness livenessAfter(const Subject& subject, const VarDecl* variable, bool isReadFirst);

} // namespace approxcc
