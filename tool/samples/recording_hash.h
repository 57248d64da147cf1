#pragma once

#include "samples/samples.h"
#include "support/hash.h"

namespace approxcc {

/// Names a region's calls in a profiled program: 16 hexadecimal digits. Budgets and ranges are no part of it.
inline std::string recordingHash(const Region& region) {
  std::string identity = region.codeHash;
  for (const std::string& column : sampleColumns(region)) identity += "\n" + column;
  return shortHash(identity);
}

inline recording::Word recordingKey(const Region& region) {
  return recording::keyOf(std::stoull(recordingHash(region), nullptr, 16), region.inputs.size(),
                          region.outputs.size());
}

} // namespace approxcc
