#include "samples/gpu/recorded_calls.h"

#include "samples/random.h"
#include "samples/recording_hash.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace approxcc {
namespace {

/// At most this share of the calls outside the old domain may be left outside the new one.
constexpr double kStrayShare = 0.02;
/// A value that stretches its range by no more than this share is no stray.
constexpr double kNearby = 0.25;
constexpr std::size_t kEarlierRowsPerRecorded = 3;
constexpr std::size_t kFewestEarlierRows = 32768;
constexpr std::size_t kMostAuditedRows = 16384;

/// `values` are sorted, and at most `strays` at each end may be left out.
Range spanOf(const std::vector<double>& values, std::size_t strays, const InputStatistics& input) {
  Range span{input.low, input.high};
  if (values.empty()) return span;
  span = {std::min(span.low, values[strays]), std::max(span.high, values[values.size() - 1 - strays])};
  const double margin = kNearby * (span.high - span.low);
  const Range reach{span.low - margin, span.high + margin};
  const auto cover = [&](double value) {
    if (value >= reach.low && value <= reach.high)
      span = {std::min(span.low, value), std::max(span.high, value)};
  };
  for (const double value : values) cover(value);
  cover(input.least);
  cover(input.greatest);
  return span;
}

/// At most `count` of the rows that follow the calls' distribution.
std::vector<Row> typicalRows(const Samples& samples, std::size_t count) {
  std::vector<Row> rows;
  for (const std::size_t i : Random(0).permutation(samples.table.rowCount() - samples.boundaryRows))
    if (rows.size() < count) rows.push_back(samples.table.row(samples.boundaryRows + i));
  return rows;
}

} // namespace

Statistics statisticsOf(const Region& region, const std::vector<Statistics>& all) {
  Statistics merged;
  for (const Statistics& one : all)
    if (one.code == recordingHash(region)) merged.merge(one);
  return merged;
}

RecordedCalls::RecordedCalls(const Region& region, const Statistics& statistics) : region(region) {
  if (statistics.name.empty()) return;
  const std::size_t inputs = region.inputs.size();
  if (statistics.inputs.size() != inputs || statistics.outputs.size() != region.outputs.size())
    fail("the statistics of '{0}' have other inputs or outputs", statistics.name);
  outsideShare =
      static_cast<double>(statistics.calls.outside) / std::max<double>(statistics.calls.total(), 1);
  for (const auto& [slot, call] : statistics.auditedCalls.bySlot) audited.push_back(call.values);
  // Where there is no finite result, exact code should keep running.
  for (const auto& [slot, call] : statistics.outsideCalls.bySlot)
    if (llvm::all_of(call.values, [](double value) { return std::isfinite(value) || isUnwritten(value); }))
      outside.push_back(call.values);

  const auto strays =
      static_cast<std::size_t>(kStrayShare * outside.size() / std::max<double>(2 * inputs, 1));
  for (const auto& [index, input] : llvm::enumerate(statistics.inputs)) {
    if (!std::isfinite(input.high - input.low) || input.low > input.high)
      fail("the statistics of '{0}' give '{1}' no range", statistics.name, input.name);
    std::vector<double> values;
    values.reserve(outside.size());
    for (const std::vector<double>& row : outside)
      if (!isUnwritten(row[index])) values.push_back(row[index]);
    std::ranges::sort(values);
    spans.push_back(spanOf(values, std::min(strays, values.size() / 4), input));
  }
  std::erase_if(outside, [&](const std::vector<double>& row) {
    for (const auto& [index, span] : llvm::enumerate(spans))
      if (row[index] < span.low || row[index] > span.high) return true;
    return false;
  });
}

Region RecordedCalls::widened() const {
  Region result = region;
  for (const auto& [index, span] : llvm::enumerate(spans)) {
    std::optional<Range>& range = result.inputs[index].range;
    if (!range) continue;
    // The guard's ends are the declared ones, rounded to float.
    const auto isSame = [](double end, double rounded) { return static_cast<float>(end) == rounded; };
    if (span.low < range->low && !isSame(range->low, span.low)) range->low = span.low;
    if (span.high > range->high && !isSame(range->high, span.high)) range->high = span.high;
    range->logarithmic &= range->low > 0;
  }
  return result;
}

Samples RecordedCalls::addedTo(const Samples& earlier) const {
  if (isEmpty()) return earlier;
  Samples samples{.table = Table(sampleColumns(region)), .boundaryRows = earlier.boundaryRows};
  for (std::size_t i = 0; i < earlier.boundaryRows; ++i) samples.table.append(earlier.table.row(i));
  const std::size_t recorded = audited.size() + outside.size();
  for (const Row row : typicalRows(earlier, std::max(kEarlierRowsPerRecorded * recorded, kFewestEarlierRows)))
    samples.table.append(row);
  for (const std::vector<double>& row : llvm::concat<const std::vector<double>>(audited, outside))
    samples.table.append(row);
  return samples;
}

Samples RecordedCalls::inProportion(const Samples& earlier) const {
  std::vector<Row> inside(audited.begin(), audited.end());
  if (inside.empty()) inside = typicalRows(earlier, kMostAuditedRows);
  double calls = kMostAuditedRows;
  if (!inside.empty() && outsideShare < 1) calls = std::min(calls, inside.size() / (1 - outsideShare));
  if (!outside.empty() && outsideShare > 0) calls = std::min(calls, outside.size() / outsideShare);
  // Slots are in the order of a hash, so the first rows are a fair sample.
  Samples samples{.table = Table(sampleColumns(region))};
  for (std::size_t i = 0; i < inside.size() && i < calls * (1 - outsideShare); ++i)
    samples.table.append(inside[i]);
  for (std::size_t i = 0; i < outside.size() && i < calls * outsideShare; ++i)
    samples.table.append(outside[i]);
  return samples;
}

} // namespace approxcc
