#pragma once

#include "store/tuning/record.h"

namespace approxcc::tuning {

/// `1.23 ms, speed-up 41.2, error 0.4%`, or what went wrong.
std::string describeMeasurement(const Record& record, const Measurement& measurement);

/// What `tune` prints: the exact program, --use_fast_math, and the choice for each budget.
std::string summarise(const Record& record);

} // namespace approxcc::tuning
