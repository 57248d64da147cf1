#include "pipeline/sample_check.h"

#include "model/digits.h"
#include "samples/columns.h"

#include <algorithm>
#include <cmath>

namespace approxcc {
namespace {

constexpr std::size_t kCheckedCalls = 256;
/// Of an output's mean size. Rounding, on the GPU or in a text file, stays well under it.
constexpr double kTolerance = 0.01;

std::string shown(double value) { return shortestDigits(static_cast<float>(value)); }

Table someFiniteRows(const Table& table) {
  Table some(table.columns());
  const std::size_t stride = std::max<std::size_t>(table.rowCount() / kCheckedCalls, 1);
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

} // namespace

std::optional<Diagnostic> checkUserSamples(const Region& region, const SampleCache& cache,
                                           const HostCompiler& compiler) {
  if (region.hostSource.empty()) return std::nullopt;
  const Table given = someFiniteRows(readSamples(cache.userFile()).table);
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
