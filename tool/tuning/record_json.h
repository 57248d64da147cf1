#pragma once

#include "tuning/record.h"

namespace approxcc::tuning {

/// These read and write members of an object, for records and for the cache of trials.
Measurement readMeasurement(const llvm::json::Object& object);
void writeMeasurement(llvm::json::OStream& stream, const Measurement& measurement);

inline constexpr int kRecordVersion = 2;

} // namespace approxcc::tuning
