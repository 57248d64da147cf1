#include "samples/cpu/sampler.h"

#include "samples/cpu/host_build.h"
#include "samples/cpu/points.h"
#include "samples/random.h"
#include "support/process.h"

#include <approxcc/protocol/sampler.h>

#include <algorithm>
#include <cstring>

namespace approxcc {
namespace {

// Rows are added in steps this coarse, so that timing noise seldom changes how many a slow region gets.
constexpr std::size_t kFirstRows = 32;
constexpr std::size_t kGrowth = 4;
constexpr std::size_t kMostRows = 131072;
constexpr std::size_t kMostBoundaryRows = 2048;
constexpr std::size_t kRowsPerBoundaryRow = 8;
/// Points, and the outputs of those that have been run so far.
struct Progress {
  Table points;
  Table outputs;

  void extendTo(std::size_t count, const Sampler& sampler) {
    Table batch(points.columns());
    for (std::size_t i = outputs.rowCount(); i < std::min(count, points.rowCount()); ++i)
      batch.append(points.row(i));
    const Table results = sampler.evaluate(batch);
    for (std::size_t i = 0; i < results.rowCount(); ++i) outputs.append(results.row(i));
  }

  /// Shuffled, since every k-th point of a low-discrepancy sequence would cover only a part of the domain.
  void appendTo(Table& table, Random& random) const {
    std::vector<double> row;
    for (const std::size_t i : random.permutation(outputs.rowCount())) {
      row.assign(points.row(i).begin(), points.row(i).end());
      row.insert(row.end(), outputs.row(i).begin(), outputs.row(i).end());
      table.append(row);
    }
  }
};

std::vector<std::string> outputColumns(const Region& region) {
  const std::vector<std::string> columns = sampleColumns(region);
  return {columns.end() - std::ssize(region.outputs), columns.end()};
}

/// The harness has the last word. Anything before it is from the region's own code, such as a failed assert.
std::string failureIn(const ProcessResult& result) {
  const auto [before, last] = llvm::StringRef(result.errors).trim().rsplit('\n');
  if (before.empty()) return text("its program ended with status {0}", result.status);
  return last.empty() ? before.str() : text("{0} ({1})", last, before.split('\n').first);
}

} // namespace

Sampler::Sampler(const Region& region, const HostCompiler& compiler, const Path& cache) : region(region) {
  if (region.hostSource.empty()) throw Error(region.whyNotOnHost);
  if (region.inputs.empty()) fail("it has no inputs");
  program = buildHostProgram(region, compiler, cache);
}

std::vector<std::string> Sampler::oracle() const { return {program.string()}; }

Table Sampler::evaluate(const Table& inputs) const {
  Table outputs(outputColumns(region));
  if (inputs.rowCount() == 0) return outputs;
  const TemporaryDirectory directory;
  const Path inputFile = directory.path() / "inputs";
  const Path outputFile = directory.path() / "outputs";
  writeFile(inputFile, bytesOf(inputs.cells()));
  const ProcessResult result =
      runCaptured({.arguments = {program.string(), inputFile.string(), outputFile.string()}});
  if (result.status == host::kFailedCallStatus) throw FailedCall(failureIn(result));
  if (result.status != 0) throw Error(failureIn(result));

  const std::string bytes = readFile(outputFile);
  std::vector<double> row(region.outputs.size());
  const std::size_t rowSize = row.size() * sizeof(double);
  if (bytes.size() != inputs.rowCount() * rowSize) fail("its program did not write all outputs");
  for (std::size_t i = 0; i < inputs.rowCount(); ++i) {
    std::memcpy(row.data(), &bytes[i * rowSize], rowSize);
    outputs.append(row);
  }
  return outputs;
}

Samples Sampler::sample(std::uint64_t seed, std::chrono::duration<double> patience) const {
  const Table none(outputColumns(region));
  Progress boundary{.points = boundaryPoints(region, kMostBoundaryRows, seed), .outputs = none};
  Progress interior{.points = interiorPoints(region, kMostRows, seed), .outputs = none};
  for (std::size_t rows = kFirstRows; rows <= kMostRows; rows *= kGrowth) {
    const auto start = std::chrono::steady_clock::now();
    boundary.extendTo(rows / kRowsPerBoundaryRow, *this);
    interior.extendTo(rows, *this);
    if ((std::chrono::steady_clock::now() - start) * kGrowth > patience) break;
  }

  Samples samples{.table = Table(sampleColumns(region)), .boundaryRows = boundary.outputs.rowCount()};
  Random random(seed);
  boundary.appendTo(samples.table, random);
  interior.appendTo(samples.table, random);
  return samples;
}

bool hasAllRanges(const Region& region) {
  return std::ranges::all_of(region.inputs, [](const Input& input) { return input.range.has_value(); });
}

bool canSampleRanges(const Region& region) { return !region.hostSource.empty() && hasAllRanges(region); }

} // namespace approxcc
