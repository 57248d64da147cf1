#pragma once

#include "ir/metric.h"
#include "report/document.h"

#include <cstdint>
#include <string>

// How the report writes its numbers.
namespace approxcc::report {

std::string rounded(double number, int digits = 3);
/// Never 0% or 100% unless it is so.
std::string percentage(double share);
/// An error, as a percentage unless the metric is absolute.
std::string inUnitOf(Metric metric, double error);
/// `1 call`, `12,000 calls`.
std::string counted(std::uint64_t count, const std::string& noun);
std::string grouped(std::uint64_t count);
std::string duration(double seconds);
/// In the unit that suits `scale`, so that times which stand together share one.
std::string duration(double seconds, double scale);
std::string factor(double ratio);

/// `shown`, with a bar for the share of its budget that the error takes.
Cell errorCell(std::string shown, double error, double budget);

} // namespace approxcc::report
