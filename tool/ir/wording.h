#pragma once

#include "ir/measure.h"
#include "ir/region.h"

#include <string>

namespace approxcc {

// How messages speak of regions and places.

/// `file:line:col`, or `approxcc` for a place in no file.
std::string describe(const Location& location);

/// The shortest name that tells the region from the other instantiations of its template.
std::string displayName(const Region& region);

/// That of its first output, in which its budget is given.
inline Metric metricOf(const Region& region) {
  return region.outputs.empty() ? kDefaultMetric : region.outputs.front().metric;
}

inline std::string describeBudget(const Region& region) {
  return describeError(metricOf(region), region.budget);
}

/// What follows a refusal's first line: its notes, and each further cause with its own.
std::vector<Note> notesOfRefusal(const Region& region);

} // namespace approxcc
