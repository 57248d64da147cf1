#pragma once

#include "model/candidate.h"

namespace llvm::json {
class OStream;
class Value;
} // namespace llvm::json

namespace approxcc {

/// Throws Error, naming the member, unless `json` is a valid candidate. Members it does not know are ignored.
Candidate readCandidate(const llvm::json::Value& json);

/// Writes one JSON object. An indenting stream gets a line for each row of weights.
void writeCandidate(llvm::json::OStream& stream, const Candidate& candidate);

/// Writes into an open object only the members that say how good the candidate is, and where.
void writeMeasurements(llvm::json::OStream& stream, const Candidate& candidate);

} // namespace approxcc
