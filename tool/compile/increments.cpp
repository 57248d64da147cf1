#include "compile/increments.h"

#include "ir/measure.h"
#include "ir/wording.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cmath>

namespace approxcc {
namespace {

/// A few large increments can outweigh all others, so this takes many calls.
constexpr std::size_t kIncrementCalls = 4096;
/// Shares of the output's size, and of its increment.
constexpr double kSmallIncrement = 0.25;
constexpr double kLargeError = 0.1;

Table someFiniteRows(const Table& table, std::size_t count) {
  Table some(table.columns());
  const std::size_t stride = std::max<std::size_t>(table.rowCount() / count, 1);
  for (std::size_t i = 0; i < table.rowCount(); i += stride)
    if (std::ranges::all_of(table.row(i), [](double x) { return std::isfinite(x) || isUnwritten(x); }))
      some.append(table.row(i));
  return some;
}

/// The `l2` error of taking one column for another.
double distance(const Table& table, std::size_t from, std::size_t to) {
  std::vector<double> exact, taken;
  for (std::size_t i = 0; i < table.rowCount(); ++i) {
    const Row row = table.row(i);
    if (isUnwritten(row[from]) || isUnwritten(row[to])) continue;
    exact.push_back(row[to]);
    taken.push_back(row[from]);
  }
  return measureError({.metric = Metric::L2}, exact, taken);
}

} // namespace

std::optional<Diagnostic> checkIncrements(const Region& region, const Table& samples, const Model& model) {
  const Table calls = someFiniteRows(samples, kIncrementCalls);
  for (const auto& [index, output] : llvm::enumerate(region.outputs)) {
    const double error = model.heldOutError(index, Metric::L2);
    if (output.metric == Metric::Mismatch || !std::isfinite(error) || model.baseOf(index)) continue;
    for (const auto& [column, input] : llvm::enumerate(region.inputs)) {
      const double increment = distance(calls, column, region.inputs.size() + index);
      if (increment > 0 && increment < kSmallIncrement && error > kLargeError * increment)
        return Diagnostic{
            .location = region.location,
            .message =
                text("in '{0}', the output '{1}' differs from the input '{2}' by only {3}, so its l2 error "
                     "of {4} is {5:P0} of that change",
                     displayName(region), output.name, input.name, describeError(Metric::L2, increment),
                     describeError(Metric::L2, error), error / increment),
            .notes = {{.message =
                           "if calls add up, so do their errors: annotate the change alone, tighten the "
                           "budget, or hold the program's result to one with 'approxcc tune --output'"}}};
    }
  }
  return std::nullopt;
}

} // namespace approxcc
