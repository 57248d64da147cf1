#include "pipeline/sample_check.h"

#include "model/digits.h"
#include "pipeline/status.h"
#include "quality/measure.h"
#include "samples/columns.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cmath>

namespace approxcc {
namespace {

constexpr std::size_t kCheckedCalls = 256;
/// Of an output's mean size. Rounding, on the GPU or in a text file, stays well under it.
constexpr double kTolerance = 0.01;
/// A few large increments can outweigh all others, so this takes more calls.
constexpr std::size_t kIncrementCalls = 4096;
/// Shares of the output's size, and of its increment.
constexpr double kSmallIncrement = 0.25;
constexpr double kLargeError = 0.1;

std::string shown(double value) { return shortestDigits(static_cast<float>(value)); }

Table someFiniteRows(const Table& table, std::size_t count) {
  Table some(table.columns());
  const std::size_t stride = std::max<std::size_t>(table.rowCount() / count, 1);
  for (std::size_t i = 0; i < table.rowCount(); i += stride)
    if (std::ranges::all_of(table.row(i), [](double x) { return std::isfinite(x) || isUnwritten(x); }))
      some.append(table.row(i));
  return some;
}

std::optional<std::string> findDisagreement(const Region& region, const Table& given, const Table& computed,
                                            std::size_t output) {
  const std::size_t count = given.rowCount();
  const auto inFile = [&](std::size_t row) { return given.row(row)[region.inputs.size() + output]; };
  double meanSize = 0;
  for (std::size_t i = 0; i < count; ++i)
    if (std::isfinite(inFile(i))) meanSize += std::abs(inFile(i)) / static_cast<double>(count);
  std::vector<std::size_t> differing;
  for (std::size_t i = 0; i < count; ++i)
    if (std::abs(inFile(i) - computed.row(i)[output]) > kTolerance * std::max(meanSize, std::abs(inFile(i))))
      differing.push_back(i);
  // A few calls may sit on a branch that the CPU's rounding takes the other way.
  if (differing.size() * 10 <= count) return std::nullopt;
  return text(
      "the samples are not what '{0}' computes: '{1}' differs in {2} of {3} calls run on the CPU, as {4} "
      "against the code's {5}; the model and its error follow the samples, so check the file and the "
      "order of its columns",
      region.name, region.outputs[output].name, differing.size(), count, shown(inFile(differing.front())),
      shown(computed.row(differing.front())[output]));
}

/// The `l2` error of taking one column for another.
double distance(const Table& table, std::size_t from, std::size_t to) {
  std::vector<double> exact, taken;
  for (std::size_t i = 0; i < table.rowCount(); ++i) {
    const Row row = table.row(i);
    if (isUnwritten(row[to])) continue;
    exact.push_back(row[to]);
    taken.push_back(row[from]);
  }
  return measureError({.metric = QualityMetric::L2}, exact, taken);
}

} // namespace

std::optional<Diagnostic> checkIncrements(const Region& region, const Table& samples,
                                          const Candidate& model) {
  const Table calls = someFiniteRows(samples, kIncrementCalls);
  for (const auto& [index, output] : llvm::enumerate(region.outputs)) {
    const double error = heldOutError(model, index, Metric::L2);
    if (output.metric == Metric::Mismatch || !std::isfinite(error)) continue;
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

std::optional<Diagnostic> checkUserSamples(const Region& region, const SampleCache& cache,
                                           const HostCompiler& compiler) {
  if (region.hostSource.empty()) return std::nullopt;
  const Table given = someFiniteRows(readSamples(cache.userFile()).table, kCheckedCalls);
  Table inputs(inputColumns(region));
  for (std::size_t i = 0; i < given.rowCount(); ++i) inputs.append(given.row(i).first(region.inputs.size()));
  Table computed;
  try {
    computed = cache.sampler(compiler).evaluate(inputs);
  } catch (const Error&) {
    // Code that fails on the CPU is one reason to bring samples.
    return std::nullopt;
  }
  for (std::size_t output = 0; output < region.outputs.size(); ++output)
    if (const auto message = findDisagreement(region, given, computed, output))
      return Diagnostic{.location = region.location, .message = *message};
  return std::nullopt;
}

} // namespace approxcc
