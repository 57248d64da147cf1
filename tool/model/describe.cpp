#include "model/candidate.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>

#include <cmath>
#include <limits>

namespace approxcc {
namespace {

std::string rounded(double number, int digits = 6) {
  return text("{0}", llvm::format("%.*g", digits, number));
}

/// Whole numbers keep all their digits.
std::string inputValue(double number) { return rounded(number, number == std::trunc(number) ? 15 : 6); }

} // namespace

std::string describeNetwork(const Candidate& candidate) {
  std::string description = "linear";
  if (candidate.layers.size() > 1)
    description = text("{0}x{1} {2}", candidate.layers.size() - 1, candidate.layers.front().biases.size(),
                       nameOf(candidate.activation));
  if (candidate.precision != Precision::Half) description += text(" ({0})", nameOf(candidate.precision));
  return description;
}

std::string describeDomain(const InputDomain& domain) {
  if (domain.isUnread) return domain.input + " not read";
  if (domain.low == domain.high) return text("{0} = {1}", domain.input, inputValue(domain.low));
  if (domain.values.empty())
    return text("{0} in [{1}, {2}]", domain.input, inputValue(domain.low), inputValue(domain.high));
  return domain.input + " in {" + llvm::join(llvm::map_range(domain.values, inputValue), ", ") + "}";
}

std::string describeError(Metric metric, double error) {
  if (!std::isfinite(error)) return "not finite";
  return metric == Metric::MaxAbs ? rounded(error, 3) : rounded(100 * error, 3) + "%";
}

std::string describeErrors(const Candidate& candidate, const Region& region) {
  std::vector<std::string> parts;
  for (const auto& [index, output] : llvm::enumerate(region.outputs))
    parts.push_back(text("{0}{1} {2}", region.outputs.size() > 1 ? output.name + ": " : "",
                         nameOf(output.metric),
                         describeError(output.metric, heldOutError(candidate, index, output.metric))));
  return llvm::join(parts, ", ");
}

double heldOutError(const Candidate& candidate, std::size_t output, Metric metric) {
  if (output < candidate.errors.size()) {
    const auto& metrics = candidate.errors[output].metrics;
    if (const auto found = metrics.find(metric); found != metrics.end()) return found->second;
  }
  return std::numeric_limits<double>::infinity();
}

} // namespace approxcc
