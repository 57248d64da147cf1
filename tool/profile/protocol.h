#pragma once

// The runtime's own header, so that the two sides cannot drift apart.
#include "approxcc/protocol/recording.h"
#include "samples/recording_hash.h"

namespace approxcc {

static_assert(recording::kUnwrittenBits == kUnwrittenBits);

inline recording::Word recordingKey(const Region& region) {
  return recording::keyOf(std::stoull(recordingHash(region), nullptr, 16), region.inputs.size(),
                          region.outputs.size());
}

} // namespace approxcc
