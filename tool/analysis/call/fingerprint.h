#pragma once

#include "analysis/call/reach.h"
#include "analysis/frontend/token_stream.h"

namespace approxcc {

/// Sets the hashes of a region that has its inputs, outputs and clauses. They cover the tokens, types and constants
/// of its code and of all that it reaches. A library's declarations count by name, as those tokens spell it.
/// `meaning` is whatever else decides what the code computes.
void addFingerprints(Region& region, const Subject& subject, const Reach& reach, const TokenStream& tokens,
                     const std::string& meaning = "");

/// The user's tokens that a region's meaning depends on.
std::vector<clang::SourceRange> reachedCode(const Subject& subject, const Reach& reach);

} // namespace approxcc
