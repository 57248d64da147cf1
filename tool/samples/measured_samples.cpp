#include "samples/measured_samples.h"

#include "ir/wording.h"
#include "samples/random.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cmath>

namespace approxcc {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kFirstCalls = 4096;
/// More than the trainer uses.
constexpr std::size_t kMostCalls = 262144;
constexpr int kGrowth = 4;
constexpr std::chrono::seconds kPatience(60);
/// Of the budget. A file that is closer to the code than this differs only by rounding.
constexpr double kHarmless = 0.25;

/// The boundary rows, then the others in a random order.
std::vector<Row> shuffledCalls(const Samples& samples) {
  std::vector<Row> calls;
  calls.reserve(samples.table.rowCount());
  for (std::size_t i = 0; i < samples.boundaryRows; ++i) calls.push_back(samples.table.row(i));
  for (const std::size_t i : Random(0).permutation(samples.table.rowCount() - samples.boundaryRows))
    calls.push_back(samples.table.row(samples.boundaryRows + i));
  return calls;
}

/// A call that lacks an input was recorded from the code itself, and stays as it is.
void addComputed(Table& table, const Region& region, const Sampler& sampler, std::span<const Row> calls) {
  const std::size_t width = region.inputs.size();
  const auto canRun = [&](Row call) {
    return llvm::all_of(call.first(width), [](double value) { return std::isfinite(value); });
  };
  Table inputs(inputColumns(region));
  for (const Row call : calls)
    if (canRun(call)) inputs.append(call.first(width));
  const Table outputs = sampler.evaluate(inputs);
  std::size_t next = 0;
  for (const Row call : calls) {
    std::vector<double> row(call.begin(), call.end());
    if (canRun(call)) llvm::copy(outputs.row(next++), row.begin() + static_cast<std::ptrdiff_t>(width));
    table.append(row);
  }
}

/// A slow region gets fewer rows.
Table computed(const Region& region, const Sampler& sampler, std::span<const Row> calls) {
  Table table(sampleColumns(region));
  const Clock::time_point start = Clock::now();
  for (std::size_t end = kFirstCalls; table.rowCount() < std::min(calls.size(), kMostCalls); end *= kGrowth) {
    if (kGrowth * (Clock::now() - start) > kPatience) break;
    addComputed(table, region, sampler, calls.first(std::min(end, calls.size())).subspan(table.rowCount()));
  }
  return table;
}

std::optional<std::string> disagreement(const Region& region, std::span<const Row> given,
                                        const Table& computed) {
  for (const auto& [index, output] : llvm::enumerate(region.outputs)) {
    std::vector<double> ofCode, ofFile;
    for (std::size_t i = 0; i < computed.rowCount(); ++i) {
      const double code = computed.row(i)[region.inputs.size() + index];
      const double file = given[i][region.inputs.size() + index];
      if (!std::isfinite(code) || isUnwritten(file)) continue;
      ofCode.push_back(code);
      ofFile.push_back(file);
    }
    const double error =
        measureError({.metric = output.metric, .floor = region.floor, .step = stepOf(output.type, ofCode)},
                     ofCode, ofFile);
    if (error > kHarmless * region.budget)
      return text("the samples are not what '{0}' computes: their '{1}' has an error of {2} ({3})",
                  displayName(region), output.name, describeError(output.metric, error),
                  nameOf(output.metric));
  }
  return std::nullopt;
}

/// The GPU's results stand. The CPU may add to them only if it gives the same.
SampleSet withOracle(const SampleCache& cache, Samples profile) {
  SampleSet set{std::move(profile)};
  if (cache.region.hostSource.empty()) return set;
  const std::vector<Row> calls = shuffledCalls(set.samples);
  const auto some = std::span(calls).first(std::min(calls.size(), kFirstCalls));
  try {
    const Sampler sampler = cache.sampler();
    if (!disagreement(cache.region, some, computed(cache.region, sampler, some)))
      set.oracle = sampler.oracle();
  } catch (const Error&) {
    // Code that fails on the CPU is one reason to profile.
    return set;
  }
  return set;
}

} // namespace

SampleSet checkedAgainstCode(const SampleCache& cache, Samples given) {
  const Region& region = cache.region;
  if (region.hostSource.empty()) return {std::move(given)};
  const std::vector<Row> calls = shuffledCalls(given);
  SampleSet checked{{.boundaryRows = given.boundaryRows}};
  try {
    const Sampler sampler = cache.sampler();
    checked.samples.table = computed(region, sampler, calls);
    checked.oracle = sampler.oracle();
  } catch (const Error& error) {
    // Code that fails on the CPU is one reason to bring samples.
    return {
        std::move(given),
        Diagnostic{.severity = Severity::Remark,
                   .location = region.location,
                   .message = text("the samples of '{0}' are taken as they are, since it does not run on the "
                                   "CPU: {1}",
                                   displayName(region), error.what())}};
  }
  if (const auto message = disagreement(region, calls, checked.samples.table))
    checked.warning = {
        .location = region.location,
        .message = *message,
        .notes = {{.message = "the model is fitted to the code's own results for their inputs; "
                              "check the file, and the names of its columns"}}};
  return checked;
}

std::optional<SampleSet> measuredSamples(const SampleCache& cache) {
  const std::optional<Path> file = cache.measuredFile();
  if (!file) return std::nullopt;
  if (*file == cache.profileFile()) return withOracle(cache, cache.readProfile());
  if (*file != cache.gpuRangesFile()) return checkedAgainstCode(cache, readSamples(*file));
  SampleSet ofRanges = withOracle(cache, readSamples(*file));
  ofRanges.areRecorded = false;
  return ofRanges;
}

} // namespace approxcc
