// The floor of `each` for a launch's outputs, where no clause gives one.
#ifndef APPROXCC_MATRIX_MEASURE_FLOOR_H
#define APPROXCC_MATRIX_MEASURE_FLOOR_H

#include "scratch.h"

#include <memory>

#pragma GCC visibility push(hidden)
namespace approxcc {
namespace matrix {

/// Sizes are ordered as their bits are, so the median is found a digit at a time. Three hold the exponent and 22 bits.
constexpr int kDigitBits = 11, kMedianDigits = 3;

struct DigitCounts {
  Count ofDigit[1 << kDigitBits];
};

/// Counts the digit at `shift` of the sizes whose higher digits are `prefix`. What a mask fills in is no result, and
/// would flatter the floor.
template <class Stored>
__global__ void countDigits(const Place<Stored>* places, Count count, Count prefix, int shift,
                            DigitCounts* counts) {
  forEachIndex(count, [&](Count i) {
    if (places[i].address == nullptr) return;
    const double exact = valueOf(*places[i].address);
    if (!isfinite(exact) || exact == 0 || exact == valueOf(places[i].idle)) return;
    const Count digits = static_cast<Count>(__double_as_longlong(fabs(exact))) >> shift;
    if (digits >> kDigitBits == prefix) atomicAdd(counts->ofDigit + digits % (1 << kDigitBits), 1);
  });
}

/// 0 for outputs that are never zero and keep their sign, and else the median of their sizes. `surveyOutputs` has run.
template <class Stored>
double defaultFloor(const Place<Stored>* places, Count count, const Tally* tally, Scratch& scratch) {
  unsigned reachesDown = 0, reachesUp = 0;
  scratch.fetch(reachesDown, &tally->reachesDown), scratch.fetch(reachesUp, &tally->reachesUp);
  if (reachesDown == 0 || reachesUp == 0) return 0;

  DigitCounts* const counts = scratch.zeros<DigitCounts>(kMedianDigits);
  const std::unique_ptr<DigitCounts> found(new DigitCounts());
  Count prefix = 0, rank = 0;
  int shift = 63;
  for (int place = 0; place < kMedianDigits; ++place) {
    shift -= kDigitBits;
    scratch.walk(countDigits<Stored>, count, dim3(), places, count, prefix, shift, counts + place);
    scratch.fetch(*found, counts + place);
    if (place == 0) {
      for (const Count sizes : found->ofDigit) rank += sizes;
      rank = (rank + 1) / 2;
    }
    Count digit = 0;
    while (digit + 1 < 1 << kDigitBits && rank > found->ofDigit[digit]) rank -= found->ofDigit[digit++];
    prefix = prefix << kDigitBits | digit;
  }
  return Largest{prefix << shift}.value();
}

} // namespace matrix
} // namespace approxcc
#pragma GCC visibility pop

#endif
