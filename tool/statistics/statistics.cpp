#include "statistics/statistics.h"

#include "ir/region.h"
#include "samples/table.h"
#include "support/error.h"
#include "support/versioned_json.h"

#include <approxcc/protocol/statistics_file.h>
#include <llvm/Support/JSON.h>

#include <algorithm>
#include <set>

namespace approxcc {
namespace {

namespace json = llvm::json;

constexpr std::uintmax_t kMaxFileBytes = std::uintmax_t{1} << 30;

/// A JSON value that knows its place, for messages.
class Node {
public:
  Node(const json::Value& value, std::string place) : value(&value), place(std::move(place)) {}

  Node operator[](llvm::StringRef member) const {
    const json::Object* object = value->getAsObject();
    require(object != nullptr, "is not an object");
    const json::Value* found = object->get(member);
    require(found != nullptr, text("has no '{0}'", member));
    return {*found, place.empty() ? member.str() : text("{0}.{1}", place, member)};
  }

  [[nodiscard]] bool has(llvm::StringRef member) const {
    return value->getAsObject() != nullptr && value->getAsObject()->get(member) != nullptr;
  }

  [[nodiscard]] std::vector<Node> elements() const {
    const json::Array* array = value->getAsArray();
    require(array != nullptr, "is not a list");
    std::vector<Node> nodes;
    for (const json::Value& element : *array)
      nodes.emplace_back(element, place + "[" + std::to_string(nodes.size()) + "]");
    return nodes;
  }

  [[nodiscard]] std::string string() const {
    require(value->getAsString().has_value(), "is not a string");
    return value->getAsString()->str();
  }

  [[nodiscard]] std::uint64_t count() const {
    require(value->getAsUINT64().has_value(), "is not a count");
    return *value->getAsUINT64();
  }

  [[nodiscard]] double number() const {
    if (const auto plain = value->getAsNumber()) return *plain;
    const llvm::StringRef word = value->getAsString().value_or("");
    if (word == "inf" || word == "-inf") return word == "inf" ? HUGE_VAL : -HUGE_VAL;
    require(word == "nan" || word == "unwritten", "is not a number");
    return word == "nan" ? std::numeric_limits<double>::quiet_NaN() : kUnwritten;
  }

  [[nodiscard]] double size() const {
    require(number() >= 0, "is not 0 or more");
    return number();
  }

  void require(bool holds, llvm::StringRef otherwise) const {
    if (!holds) fail("{0} {1}", place.empty() ? "it" : place, otherwise);
  }

private:
  const json::Value* value;
  std::string place;
};

CallCounts readCounts(const Node& node) {
  return {.network = node["network"].count(),
          .outside = node["outside"].count(),
          .mixedOut = node["mixed_out"].count(),
          .doubted = node["doubted"].count(),
          .declined = node["declined"].count(),
          .audited = node["audited"].count()};
}

InputStatistics readInput(const Node& node) {
  return {.name = node["name"].string(),
          .low = node["low"].number(),
          .high = node["high"].number(),
          .below = node["below"].count(),
          .above = node["above"].count(),
          .other = node["other"].count(),
          .least = node["least"].number(),
          .greatest = node["greatest"].number()};
}

ErrorSums readSums(const Node& node) {
  ErrorSums sums{.count = node["count"].count(),
                 .mismatches = node["mismatches"].count(),
                 .errorNorm = node["error_norm"].size(),
                 .exactNorm = node["exact_norm"].size(),
                 .errorSum = node["error_sum"].size(),
                 .exactSum = node["exact_sum"].size(),
                 .relativeSum = node["relative_sum"].size(),
                 .largestRelative = node["largest_relative"].size(),
                 .largestAbsolute = node["largest_absolute"].size()};
  for (const Node& bin : node["histogram"].elements()) {
    const std::vector<Node> pair = bin.elements();
    bin.require(pair.size() == 2 && pair[0].count() < control::kBins, "is not a bin and its count");
    sums.histogram[pair[0].count()] += pair[1].count();
  }
  for (const Node& value : node.has("by_value") ? node["by_value"].elements() : std::vector<Node>()) {
    const std::vector<Node> parts = value.elements();
    value.require(parts.size() == 3 && parts[0].count() < control::kRemainders &&
                      parts[2].count() <= parts[1].count(),
                  "is not a remainder, its calls and its mismatches");
    sums.byValue[parts[0].count()] = {parts[1].count(), parts[2].count()};
  }
  return sums;
}

OutputStatistics readOutput(const Node& node) {
  node["metric"].require(regionMetricNamed(node["metric"].string()).has_value(), "is not a metric");
  return {.name = node["name"].string(),
          .metric = node["metric"].string(),
          .budget = node["budget"].size(),
          .sums = readSums(node)};
}

CallSample readSample(const Node& node, std::size_t width) {
  CallSample sample;
  for (const Node& row : node.elements()) {
    const std::vector<Node> cells = row.elements();
    row.require(cells.size() == 1 + width && cells[0].count() > 0,
                "is not a key, the inputs and the outputs");
    CallSample::Call call{.key = cells[0].count()};
    for (std::size_t i = 1; i < cells.size(); ++i) call.values.push_back(cells[i].number());
    sample.add(call);
  }
  return sample;
}

Statistics readRegion(const Node& node) {
  Statistics region{.name = node["name"].string(),
                    .signature = node["signature"].string(),
                    .fingerprint = node["fingerprint"].string(),
                    .code = node["code"].string(),
                    .calls = readCounts(node["calls"])};
  node["name"].require(!region.name.empty(), "is empty");
  for (const Node& input : node["inputs"].elements()) region.inputs.push_back(readInput(input));
  for (const Node& output : node["outputs"].elements()) region.outputs.push_back(readOutput(output));
  node.require(std::max(region.inputs.size(), region.outputs.size()) <= kMaxValues,
               "has more inputs or outputs than a region can");
  const std::size_t width = region.inputs.size() + region.outputs.size();
  region.auditedCalls = readSample(node["audited_calls"], width);
  region.outsideCalls = readSample(node["outside_calls"], width);
  return region;
}

} // namespace

std::vector<Statistics> parseStatistics(const std::string& contents) {
  const json::Value value = readVersionedObject(contents, control::kStatisticsVersion);
  const Node root(value, "");
  std::vector<Statistics> regions;
  for (const Node& region : root["regions"].elements()) regions.push_back(readRegion(region));
  return regions;
}

std::vector<Statistics> readStatistics(const std::vector<Path>& files) {
  std::vector<Statistics> merged;
  std::set<Path> seen;
  for (const Path& file : files) {
    // Patterns that overlap name a file twice.
    std::error_code unresolved;
    if (const Path real = std::filesystem::canonical(file, unresolved);
        !unresolved && !seen.insert(real).second)
      continue;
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
