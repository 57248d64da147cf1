#include "samples/gpu/statistics.h"

#include "formats/table.h"
#include "ir/region.h"
#include "support/error.h"
#include "support/json.h"

#include <approxcc/protocol/statistics_file.h>

#include <algorithm>
#include <set>

namespace approxcc {
namespace {

constexpr std::uintmax_t kMaxFileBytes = std::uintmax_t{1} << 30;

/// A value of a call, which need not be finite.
bool anyValue(const json::Value& value, double& out, json::Path path) {
  static const std::map<llvm::StringRef, double> words = {{"inf", HUGE_VAL},
                                                          {"-inf", -HUGE_VAL},
                                                          {"nan", std::numeric_limits<double>::quiet_NaN()},
                                                          {"unwritten", kUnwritten}};
  const auto word = words.find(value.getAsString().value_or(""));
  if (word != words.end()) out = word->second;
  return word != words.end() || fromJSON(value, out, path);
}

using Counts = std::vector<std::vector<std::uint64_t>>;

bool mapSums(Members& map, ErrorSums& sums) {
  Counts bins, values;
  const auto isBin = [](const auto& bin) { return bin.size() == 2 && bin[0] < control::kBins; };
  const auto isValue = [](const auto& row) {
    return row.size() == 3 && row[0] < control::kRemainders && row[2] <= row[1];
  };
  if (!(map("count", sums.count) && map("mismatches", sums.mismatches) &&
        map("error_norm", sums.errorNorm, amount) && map("exact_norm", sums.exactNorm, amount) &&
        map("error_sum", sums.errorSum, amount) && map("exact_sum", sums.exactSum, amount) &&
        map("relative_sum", sums.relativeSum, amount) &&
        map("largest_relative", sums.largestRelative, amount) &&
        map("largest_absolute", sums.largestAbsolute, amount) && map("histogram", bins) &&
        map.ifPresent("by_value", values) &&
        map.require(llvm::all_of(bins, isBin), "histogram", "expected bins with their counts") &&
        map.require(llvm::all_of(values, isValue), "by_value",
                    "expected remainders with their calls and mismatches")))
    return false;
  for (const auto& bin : bins) sums.histogram[bin[0]] += bin[1];
  for (const auto& row : values) sums.byValue[row[0]] = {row[1], row[2]};
  return true;
}

auto callsOf(std::size_t width) {
  const auto read = [=](const json::Value& value, CallSample::Call& call, json::Path path) {
    const json::Array* cells = value.getAsArray();
    call.key = cells && cells->size() == 1 + width ? cells->front().getAsUINT64().value_or(0) : 0;
    return require(call.key > 0, path, "expected a key, the inputs and the outputs") &&
           llvm::all_of(llvm::drop_begin(*cells), [&](const json::Value& cell) {
             return anyValue(cell, call.values.emplace_back(), path);
           });
  };
  return [=](const json::Value& value, CallSample& sample, json::Path path) {
    std::vector<CallSample::Call> calls;
    if (!arrayOf(read)(value, calls, path)) return false;
    for (const CallSample::Call& call : calls) sample.add(call);
    return true;
  };
}

} // namespace

bool mapMembers(Members& map, CallCounts& calls) {
  return map("network", calls.network) && map("outside", calls.outside) && map("mixed_out", calls.mixedOut) &&
         map("doubted", calls.doubted) && map("declined", calls.declined) && map("audited", calls.audited);
}

bool mapMembers(Members& map, InputStatistics& input) {
  return map("name", input.name) && map("low", input.low, anyValue) && map("high", input.high, anyValue) &&
         map("below", input.below) && map("above", input.above) && map("other", input.other) &&
         map("least", input.least, anyValue) && map("greatest", input.greatest, anyValue);
}

bool mapMembers(Members& map, OutputStatistics& output) {
  return map("name", output.name) && map("metric", output.metric) &&
         map.require(regionMetricNamed(output.metric).has_value(), "metric", "expected a metric") &&
         map("budget", output.budget, amount) && mapSums(map, output.sums);
}

bool mapMembers(Members& map, Statistics& region) {
  const auto calls = [&] { return callsOf(region.inputs.size() + region.outputs.size()); };
  return map("name", region.name) && map.require(!region.name.empty(), "name", "expected a name") &&
         map("signature", region.signature) && map("fingerprint", region.fingerprint) &&
         map("code", region.code) && map("calls", region.calls) && map("inputs", region.inputs) &&
         map("outputs", region.outputs) &&
         map.require(region.inputs.size() <= kMaxInputs, "inputs", "more values than a region can have") &&
         map.require(region.outputs.size() <= kMaxValues, "outputs", "more values than a region can have") &&
         map("audited_calls", region.auditedCalls, calls()) &&
         map("outside_calls", region.outsideCalls, calls());
}

std::vector<Statistics> parseStatistics(const std::string& contents) {
  std::vector<Statistics> regions;
  readMembers(parseVersioned(contents, control::kStatisticsVersion),
              [&](Members& map) { return map("regions", regions); });
  return regions;
}

std::vector<Statistics> readStatistics(const std::vector<Path>& files) {
  std::vector<Statistics> merged;
  std::set<Path> seen;
  for (const Path& file : files) {
    // Patterns that overlap name a file twice.
    if (!seen.insert(realPath(file)).second) continue;
    if (std::error_code missing; std::filesystem::file_size(file, missing) > kMaxFileBytes && !missing)
      fail("cannot read statistics from {0}: it is over 1 GiB", file.string());
    const std::string contents = readFile(file);
    try {
      for (const Statistics& region : parseStatistics(contents)) mergeInto(merged, region);
    } catch (const Error& error) {
      const bool isSource = file.extension() == ".cu" || file.extension() == ".cuh";
      fail("cannot read statistics from {0}: {1}", file.string(),
           isSource ? "it is a source; name the sources before --stats" : error.what());
    }
  }
  std::ranges::sort(merged, {},
                    [](const Statistics& region) { return std::tie(region.name, region.fingerprint); });
  return merged;
}

std::string printStatistics(const std::vector<Statistics>& regions) {
  return control::statisticsJson(regions);
}

} // namespace approxcc
