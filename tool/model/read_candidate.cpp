#include "model/candidate_json.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/JSON.h>

#include <functional>
#include <limits>
#include <type_traits>

namespace approxcc {
namespace {

/// A JSON value that knows its place in the candidate, for errors.
class Node {
public:
  Node(const llvm::json::Value& value, std::string path) : value(value), path(std::move(path)) {}

  Node operator[](llvm::StringRef key) const {
    if (!has(key)) fail("{0} is missing", pathOf(key));
    return {*object().get(key), pathOf(key)};
  }

  /// Nothing for a member that is absent or null.
  [[nodiscard]] std::optional<Node> optional(llvm::StringRef key) const {
    const llvm::json::Value* member = object().get(key);
    if (member == nullptr || member->getAsNull()) return std::nullopt;
    return Node(*member, pathOf(key));
  }

  [[nodiscard]] bool has(llvm::StringRef key) const { return object().get(key) != nullptr; }
  [[nodiscard]] bool flag() const { return expect(value.getAsBoolean(), "true or false"); }
  [[nodiscard]] double number() const { return expect(value.getAsNumber(), "a number"); }
  [[nodiscard]] double numberOr(double ifNull) const { return value.getAsNull() ? ifNull : number(); }
  [[nodiscard]] double measured() const { return numberOr(std::numeric_limits<double>::quiet_NaN()); }

  [[nodiscard]] float single() const { return static_cast<float>(number()); }
  [[nodiscard]] std::vector<float> singles() const { return list(&Node::single); }
  [[nodiscard]] std::string string() const { return expect(value.getAsString(), "a string").str(); }

  [[nodiscard]] std::size_t count() const {
    const auto integer = value.getAsInteger();
    if (!integer || *integer < 0) fail("{0} must be a whole number, 0 or more", path);
    return static_cast<std::size_t>(*integer);
  }

  template <class Enum, std::size_t N>
  [[nodiscard]] Enum oneOf(const std::array<std::string_view, N>& names) const {
    const auto found = llvm::find(names, string());
    if (found == names.end())
      fail("{0} must be one of {1:$[, ]}", path, llvm::make_range(names.begin(), names.end()));
    return static_cast<Enum>(found - names.begin());
  }

  template <class Read> [[nodiscard]] std::vector<std::invoke_result_t<Read, Node>> list(Read read) const {
    const llvm::json::Array* array = value.getAsArray();
    if (array == nullptr) fail("{0} must be an array", path);
    std::vector<std::invoke_result_t<Read, Node>> items;
    for (const llvm::json::Value& item : *array)
      items.push_back(std::invoke(read, Node(item, path + '[' + std::to_string(items.size()) + ']')));
    return items;
  }

private:
  [[nodiscard]] const llvm::json::Object& object() const {
    if (value.getAsObject() == nullptr) fail("{0} must be an object", path.empty() ? "a candidate" : path);
    return *value.getAsObject();
  }

  [[nodiscard]] std::string pathOf(llvm::StringRef key) const {
    return (path.empty() ? "" : path + '.') + key.str();
  }

  template <class T> T expect(std::optional<T> read, const char* kind) const {
    if (!read) fail("{0} must be {1}", path, kind);
    return *read;
  }

  const llvm::json::Value& value;
  std::string path;
};

InputDomain readDomain(const Node& node) {
  InputDomain domain{node["input"].string(), node["low"].number(), node["high"].number(), {}};
  if (const auto values = node.optional("values")) domain.values = values->list(&Node::number);
  if (const auto unread = node.optional("unread")) domain.isUnread = unread->flag();
  return domain;
}

Feature readFeature(const Node& node) {
  return {node["input"].count(), node["transform"].oneOf<InputTransform>(kInputTransformNames),
          node["parameter"].number(), node["center"].number(), node["scale"].number()};
}

Layer readLayer(const Node& node) { return {node["weights"].list(&Node::singles), node["biases"].singles()}; }

Readout readOutput(const Node& node) {
  Readout output;
  output.name = node["name"].string();
  output.transform = node["transform"].oneOf<OutputTransform>(kOutputTransformNames);
  output.parameter = node["parameter"].number();
  output.column = node["column"].count();
  output.center = node["center"].number();
  output.scale = node["scale"].number();
  if (const auto bypass = node.optional("bypass")) output.bypass = bypass->singles();
  if (const auto low = node.optional("low")) output.low = low->number();
  if (const auto high = node.optional("high")) output.high = high->number();
  if (const auto classes = node.optional("classes")) output.classes = classes->list(&Node::number);
  if (const auto overshoot = node.optional("overshoot"))
    output.overshoot = {(*overshoot)["below"].number(), (*overshoot)["above"].number()};
  return output;
}

WorstCall readWorstCall(const Node& node) {
  return {node["inputs"].list(&Node::measured), node["exact"].measured(), node["approximate"].measured()};
}

ErrorCurve readCurve(const Node& node) {
  const auto error = [](const Node& item) { return item.numberOr(std::numeric_limits<double>::infinity()); };
  return {node["input"].count(), node["log"].flag(), node["at"].list(&Node::number), node["mean"].list(error),
          node["largest"].list(error)};
}

Breakdown readBreakdown(const Node& node) {
  return {node["without_error"].count(), node["unbounded"].count(), node["lowest"].number(),
          node["counts"].list(&Node::count), node["curves"].list(readCurve)};
}

OutputError readError(const Node& node) {
  OutputError error{node["output"].string(), {}, node["worst"].list(readWorstCall)};
  const Node metrics = node["metrics"];
  for (const MetricTraits& each : regionMetrics())
    if (metrics.has(each.name))
      error.metrics[each.metric] = metrics[each.name].numberOr(std::numeric_limits<double>::infinity());
  if (const auto breakdown = node.optional("breakdown")) error.breakdown = readBreakdown(*breakdown);
  return error;
}

} // namespace

Candidate readCandidate(const llvm::json::Value& json) {
  const Node node(json, "");
  Candidate candidate;
  candidate.domain = node["domain"].list(readDomain);
  candidate.features = node["features"].list(readFeature);
  candidate.activation = node["activation"].oneOf<Activation>(kActivationNames);
  candidate.precision = node["precision"].oneOf<Precision>(kPrecisionNames);
  candidate.layers = node["layers"].list(readLayer);
  candidate.outputs = node["outputs"].list(readOutput);
  if (const auto doubt = node.optional("doubt"))
    candidate.doubt = Doubt{(*doubt)["column"].count(), (*doubt)["threshold"].single()};
  candidate.exactShare = node["exact_share"].number();
  if (const auto warps = node.optional("exact_warps")) candidate.exactWarps = warps->number();
  candidate.cost = node["cost"].number();
  candidate.heldOutSamples = node["held_out_samples"].count();
  candidate.errors = node["errors"].list(readError);
  validate(candidate);
  return candidate;
}

} // namespace approxcc
