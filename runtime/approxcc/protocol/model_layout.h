// How a region's setting, model and tally lie in device memory.
#ifndef APPROXCC_PROTOCOL_MODEL_LAYOUT_H
#define APPROXCC_PROTOCOL_MODEL_LAYOUT_H

#include "control.h"

#include "anywhere.h"

namespace approxcc {
namespace control {

/// Calls are watched if any are counted, audited or mixed out.
enum Mode : unsigned { kIsBuiltIn = 1, kIsLoaded = 2, kIsWatched = 4 };

/// A call's draw is a hash of its inputs, under this.
constexpr unsigned kDrawLimit = 1U << 31;

/// One for each region in each translation unit. All zeros means exact code, until the host has set it.
/// What its pointers lead to is never freed.
struct Switch {
  unsigned mode;
  /// A call is approximated if its draw is under `mixLimit`, and also audited if it is under `auditLimit`.
  alignas(8) unsigned auditLimit;
  unsigned mixLimit;
  /// Set if the model is a loaded one, or calls are counted.
  const void* model;
  Word* tally;
};

// A model is 32-bit words: its packed weights, a Bounds for each input, the numbers of its transforms, the
// values that flags may have, as doubles, and the formula (formula.h) that holds for calls which it excludes.
struct alignas(16) Bounds {
  float narrowLow;
  float narrowHigh;
  /// Indices of doubles, from the model's start. If they are equal, the whole range is allowed.
  unsigned listBegin;
  unsigned listEnd;
  double low;
  double high;
};

enum Count : unsigned { kNetwork, kOutside, kMixedOut, kDoubted, kDeclined, kAudited, kCountWords };
/// The extremes are coded so that the larger word wins, and 0 means none.
enum InputWord : unsigned { kBelow, kAbove, kOther, kLeast, kGreatest, kInputWords };

/// Squares are summed in three bands, each with its own scale, so that none overflows or vanishes.
enum Band : unsigned { kTiny, kUsual, kHuge, kBands };
constexpr double kBandEdge = 1e140;
constexpr double kBandScale = 1e170;

/// All but the first two are doubles.
enum OutputWord : unsigned {
  kMeasured,
  kMismatches,
  kErrorSum,
  kExactSum,
  kRelativeSum,
  kLargestRelative,
  kLargestAbsolute,
  kErrorSquares,
  kExactSquares = kErrorSquares + kBands,
  kOutputWords = kExactSquares + kBands
};

enum SampleKind : unsigned { kAuditedSample, kOutsideSample, kSampleKinds };
enum SlotWord : unsigned { kKey, kLock, kRow };

/// A multiprocessor adds to a shard of its own, so that no counter is hot. A power of two.
constexpr unsigned kShards = 128;

/// Offsets in words. A tally is its shards, each output's histogram, and the samples. All zeros is empty.
struct TallyLayout {
  unsigned inputs;
  unsigned outputs;

  /// These two are from a shard's start, where its Counts are.
  APPROXCC_ANYWHERE unsigned input(unsigned index) const { return kCountWords + index * kInputWords; }
  APPROXCC_ANYWHERE unsigned output(unsigned index) const { return input(inputs) + index * kOutputWords; }

  /// Each starts a cache line.
  APPROXCC_ANYWHERE unsigned shard(unsigned index) const {
    return index * ((output(outputs) + 15) / 16 * 16);
  }
  APPROXCC_ANYWHERE unsigned histogram(unsigned index) const {
    return shard(kShards) + index * (kBins + 2 * kRemainders);
  }
  /// For each remainder: its calls, and then their mismatches.
  APPROXCC_ANYWHERE unsigned byValue(unsigned index) const { return histogram(index) + kBins; }
  APPROXCC_ANYWHERE unsigned slot(unsigned kind, unsigned index) const {
    return histogram(outputs) + (kind * kSampleSlots + index) * (kRow + inputs + outputs);
  }
  APPROXCC_ANYWHERE unsigned size() const { return slot(kSampleKinds, 0); }
};

} // namespace control
} // namespace approxcc

#endif
