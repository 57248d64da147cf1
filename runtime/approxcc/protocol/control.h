// What the device, the host and approxcc agree on. Plain C++14.
#ifndef APPROXCC_PROTOCOL_CONTROL_H
#define APPROXCC_PROTOCOL_CONTROL_H

namespace approxcc {
namespace control {

using Word = unsigned long long;

constexpr int kStatisticsVersion = 1;
constexpr int kModelFileVersion = 2;

constexpr const char* kMixVariable = "APPROXCC_MIX";
constexpr const char* kAuditVariable = "APPROXCC_AUDIT";
constexpr const char* kStatisticsVariable = "APPROXCC_STATS";
/// In that file's name, these stand for the process's number and the host's name.
constexpr const char* kProcessField = "%p";
constexpr const char* kHostField = "%h";

// The histogram of relative errors. A bin is at most 1/32 of its start wide.
constexpr unsigned kBinsPerOctave = 32;
constexpr int kLeastOctave = -32;
constexpr unsigned kOctaves = 40;
constexpr unsigned kBins = (kOctaves * kBinsPerOctave) + 2;

/// Exact outputs that are whole numbers are also counted by their remainders, so that a rare one cannot go missing.
constexpr unsigned kRemainders = 64;

/// The most audited calls, and the most calls outside the domain, that are kept for a refit.
constexpr unsigned kSampleSlots = 8192;

} // namespace control
} // namespace approxcc

#endif
