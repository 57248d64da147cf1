#include "cost/routine/tape.h"

#include <cmath>
#include <utility>

namespace approxcc::math {

int Tape::add(const Entry& entry) {
  entries.push_back(entry);
  return static_cast<int>(entries.size()) - 1;
}

void Tape::noteSum(int operand) {
  if (operand != kExact) entries[operand].bound += std::exchange(entries[operand].fusable, 0);
}

Tape::Spread Tape::sweep(int last, double weight, Findings& findings) {
  constexpr double kNegligible = 0x1p-20;
  if (last == kExact) return {};
  slopes.assign(last + 1, 0);
  slopes[last] = 1;
  double bound = 0, noise = 0;
  for (int i = last; i >= 0; --i) {
    const Entry& entry = entries[i];
    const double slope = std::abs(slopes[i]);
    if (slope == 0) continue;
    for (std::size_t k = 0; k < entry.operands.size(); ++k)
      if (entry.operands[k] != kExact) slopes[entry.operands[k]] += slopes[i] * entry.slopes[k];
    if (entry.bound != 0) bound += slope * entry.bound;
    if (entry.noise != 0) noise += slope * entry.noise * slope * entry.noise;
    if (entry.site < 0) continue;
    if (const double part = weight * slope * (entry.bound + entry.rounding); part > 0)
      findings.blame[entry.site] += part;
    if (weight * slope * entry.tiny > kNegligible) findings.isAtRisk[entry.site] = 1;
  }
  return {bound, std::sqrt(noise)};
}

} // namespace approxcc::math
