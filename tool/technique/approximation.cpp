#include "technique/approximation.h"

#include "ir/measure.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace approxcc {

double Approximation::largestError(const Region& region) const {
  double largest = 0;
  for (const auto& [index, output] : llvm::enumerate(region.outputs))
    largest = std::max(largest, heldOutError(index, output.metric));
  return largest;
}

std::string describeErrors(const Approximation& approximation, const Region& region) {
  std::vector<std::string> parts;
  for (const auto& [index, output] : llvm::enumerate(region.outputs))
    parts.push_back(text("{0}{1} {2}", region.outputs.size() > 1 ? output.name + ": " : "",
                         nameOf(output.metric),
                         describeError(output.metric, approximation.heldOutError(index, output.metric))));
  return llvm::join(parts, ", ");
}

} // namespace approxcc
