// Turns a host copy of a tally into Statistics. Plain C++14.
#ifndef APPROXCC_CONTROL_READ_TALLY_H
#define APPROXCC_CONTROL_READ_TALLY_H

#include "../protocol/model_layout.h"
#include "../protocol/statistics.h"
#include "../record/layout.h"

#include <cstring>

namespace approxcc {
namespace control {

inline TallyLayout layoutOf(const Statistics& region) {
  return {static_cast<unsigned>(region.inputs.size()), static_cast<unsigned>(region.outputs.size())};
}

inline double doubleOf(Word bits) {
  double value = 0;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

/// The inverse of recording::rankOf.
inline double doubleOfRank(Word rank) { return doubleOf(rank >> 63 != 0 ? rank ^ Word{1} << 63 : ~rank); }

inline double normOf(const Word* bands) {
  return std::hypot(
      std::hypot(std::sqrt(doubleOf(bands[kTiny])) / kBandScale, std::sqrt(doubleOf(bands[kUsual]))),
      std::sqrt(doubleOf(bands[kHuge])) * kBandScale);
}

inline void addInput(InputStatistics& input, const Word* words) {
  input.below += words[kBelow];
  input.above += words[kAbove];
  input.other += words[kOther];
  if (words[kLeast] != 0) input.least = std::fmin(input.least, doubleOfRank(~words[kLeast]));
  if (words[kGreatest] != 0) input.greatest = std::fmax(input.greatest, doubleOfRank(words[kGreatest]));
}

inline ErrorSums sumsOf(const Word* words) {
  ErrorSums sums;
  sums.count = words[kMeasured];
  sums.mismatches = words[kMismatches];
  sums.errorNorm = normOf(words + kErrorSquares);
  sums.exactNorm = normOf(words + kExactSquares);
  sums.errorSum = doubleOf(words[kErrorSum]);
  sums.exactSum = doubleOf(words[kExactSum]);
  sums.relativeSum = doubleOf(words[kRelativeSum]);
  sums.largestRelative = doubleOf(words[kLargestRelative]);
  sums.largestAbsolute = doubleOf(words[kLargestAbsolute]);
  return sums;
}

inline void addSample(CallSample& sample, SampleKind kind, const Word* tally, TallyLayout layout) {
  for (unsigned index = 0; index < kSampleSlots; ++index) {
    const Word* slot = tally + layout.slot(kind, index);
    if (slot[kLock] != recording::kFull) continue;
    CallSample::Call call{slot[kKey], std::vector<double>(layout.inputs + layout.outputs)};
    std::memcpy(call.values.data(), slot + kRow, call.values.size() * sizeof(double));
    sample.add(call);
  }
}

/// `tally` may end before its samples.
inline void addTally(Statistics& region, const std::vector<Word>& tally) {
  const TallyLayout layout = layoutOf(region);
  for (unsigned index = 0; index < kShards; ++index) {
    const Word* shard = tally.data() + layout.shard(index);
    region.calls.merge({shard[kNetwork], shard[kOutside], shard[kMixedOut], shard[kDoubted], shard[kDeclined],
                        shard[kAudited]});
    for (unsigned i = 0; i < layout.inputs; ++i) addInput(region.inputs[i], shard + layout.input(i));
    for (unsigned i = 0; i < layout.outputs; ++i)
      region.outputs[i].sums.merge(sumsOf(shard + layout.output(i)));
  }
  for (unsigned i = 0; i < layout.outputs; ++i) {
    ErrorSums sums;
    for (unsigned bin = 0; bin < kBins; ++bin)
      if (const Word calls = tally[layout.histogram(i) + bin]) sums.histogram[bin] = calls;
    for (unsigned remainder = 0; remainder < kRemainders; ++remainder) {
      const Word* ofValue = &tally[layout.byValue(i) + (2 * remainder)];
      if (ofValue[0] != 0) sums.byValue[remainder] = {ofValue[0], ofValue[1]};
    }
    region.outputs[i].sums.merge(sums);
  }
  if (tally.size() < layout.size()) return;
  addSample(region.auditedCalls, kAuditedSample, tally.data(), layout);
  addSample(region.outsideCalls, kOutsideSample, tally.data(), layout);
}

} // namespace control
} // namespace approxcc

#endif
