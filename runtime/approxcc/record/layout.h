// How recorded calls lie in device memory. All zeros is the empty state.
//
// An arena holds one tape for each region, claimed by the region's first call. A tape is split into shards, and a
// warp picks one at random for each call, so that no counter is hot whatever the launch's shape. A shard counts its
// calls and keeps a reservoir sample of them, and the call that holds each input's least and greatest value.
#ifndef APPROXCC_RECORD_LAYOUT_H
#define APPROXCC_RECORD_LAYOUT_H

#include "../protocol/recording.h"

#include "../protocol/anywhere.h"

namespace approxcc {
namespace recording {

constexpr unsigned kMaxTapes = 512;
constexpr unsigned kMaxShards = 32;
constexpr unsigned kMaxRows = 1 << 18;
/// Room for the extremes of the widest region, and for a hundred of its rows.
constexpr unsigned kMinShardWords = 72 << 10;
/// The words of one cache line.
constexpr unsigned kLineWords = 16;

struct alignas(16) Geometry {
  unsigned tapeCount;
  /// A power of two.
  unsigned shardCount;
  unsigned shardWords;
  unsigned maxShardRows;

  APPROXCC_ANYWHERE Word offsetOf(unsigned tape, unsigned shard) const {
    return Word{tape * shardCount + shard} * shardWords;
  }
};

/// Divides `words`, at least kMinShardWords, among `tapes` regions or as many as fit.
APPROXCC_ANYWHERE constexpr Geometry geometryFor(Word words, Word tapes) {
  if (tapes > words / kMinShardWords) tapes = words / kMinShardWords;
  if (tapes > kMaxTapes) tapes = kMaxTapes;
  unsigned shards = kMaxShards;
  while (words / tapes / shards < kMinShardWords) shards /= 2;
  return {static_cast<unsigned>(tapes), shards,
          static_cast<unsigned>(words / tapes / shards / kLineWords * kLineWords), kMaxRows / shards};
}

/// Followed by its tapes.
struct alignas(16) Arena {
  Geometry geometry;
  /// Set by a region that found no free tape.
  Word overflowed;
  /// Zero for a free tape.
  alignas(16) Word keys[kMaxTapes];
};

/// A slot is one of these words, then a row.
enum SlotState : Word { kEmpty, kBusy, kFull };

/// The words after a shard's count of calls.
constexpr unsigned kPartialWarps = 1, kCallsOfPartialWarps = 2;

/// Offsets in words from the start of a shard, where its count of calls is.
struct ShardLayout {
  unsigned inputs;
  unsigned width;

  /// Two for each input: its least value, then its greatest. Both are coded so that the larger word wins.
  APPROXCC_ANYWHERE unsigned extreme(unsigned index) const { return kLineWords + index; }
  APPROXCC_ANYWHERE unsigned extremeSlot(unsigned index) const {
    return extreme(2 * inputs) + index * (1 + width);
  }
  APPROXCC_ANYWHERE unsigned sampleSlot(unsigned index) const { return extremeSlot(2 * inputs + index); }

  APPROXCC_ANYWHERE unsigned capacity(const Geometry& geometry) const {
    const unsigned rows = (geometry.shardWords - sampleSlot(0)) / (1 + width);
    return rows < geometry.maxShardRows ? rows : geometry.maxShardRows;
  }
};

/// The device state of one translation unit. Its own small arena takes the calls of launches that no hook saw.
struct UnitState {
  static constexpr Word kTapes = 4;
  static constexpr Word kWords = kTapes * kMinShardWords;

  /// The GPU's large arena, from the first hooked launch on.
  Arena* shared;
  Arena own;
  Word tapes[kWords];
};

} // namespace recording
} // namespace approxcc

#endif
