#include "rewrite/model_code.h"

#include "model/packed_weights.h"
#include "rewrite/model_expressions.h"
#include "support/error.h"
#include "support/text_template.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace approxcc {
namespace {

using llvm::json::Array;
using llvm::json::Object;

/// Text that cannot end a line comment, continue it, or start another kind.
std::string commentText(std::string words) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    const bool endsPair =
        i > 0 && llvm::is_contained({"/*", "*/", "??"}, llvm::StringRef(words).substr(i - 1, 2));
    if (!llvm::isPrint(words[i]) || words[i] == '\\' || endsPair) words[i] = '_';
  }
  return words;
}

std::string equalsCode(const std::string& x, double value, ScalarType type) {
  return text("rt::equals({0}, {1})", x, literal(value, type));
}

std::string guardCode(const InputDomain& domain, const std::string& x, ScalarType type) {
  if (domain.low == domain.high) return equalsCode(x, domain.low, type);
  if (domain.values.empty())
    return text("rt::within({0}, {1}, {2})", x, literal(domain.low, type), literal(domain.high, type));
  return llvm::join(llvm::map_range(domain.values, [&](double value) { return equalsCode(x, value, type); }),
                    " | ");
}

Array weightLines(const Candidate& candidate) {
  const auto vectorCode = [](const WeightVector& v) {
    return text("{{{0:x8}, {1:x8}, {2:x8}, {3:x8}},", v[0], v[1], v[2], v[3]);
  };
  const std::vector<WeightVector> vectors = packWeights(candidate);
  Array lines;
  for (std::size_t i = 0; i < vectors.size(); i += 2)
    lines.push_back(Object{
        {"line", vectorCode(vectors[i]) + (i + 1 < vectors.size() ? ' ' + vectorCode(vectors[i + 1]) : "")}});
  return lines;
}

class Literals final : public Numbers {
public:
  std::string operator()(double value, ScalarType type) override { return literal(value, type); }
  [[nodiscard]] bool areFixed() const override { return true; }
};

Array inputLines(const Region& region, const Candidate& candidate) {
  Array inputs;
  for (const auto& [index, input, domain] : llvm::enumerate(region.inputs, candidate.domain))
    inputs.push_back(Object{{"index", std::to_string(index)},
                            {"domain", commentText(describeDomain(domain))},
                            {"guard", guardCode(domain, inputCode(index, input.type), input.type)}});
  return inputs;
}

void describeOutputs(Array& outputs, const Region& region, const Candidate& candidate) {
  for (const auto& [index, output] : llvm::enumerate(region.outputs)) {
    const std::string error = describeError(output.metric, heldOutError(candidate, index, output.metric));
    (*outputs[index].getAsObject())["description"] =
        commentText(text("{0}, {1} error {2}", output.name, nameOf(output.metric), error));
  }
}

std::string codeOf(const Region& region, const Candidate& candidate, const std::string& symbol,
                   bool isControlled) {
  checkFits(candidate, region);
  Literals numbers;
  Object values = modelExpressions(region, candidate, numbers);
  describeOutputs(*values.getArray("outputs"), region, candidate);
  values["name"] = commentText(region.name);
  values["network"] = describeNetwork(candidate);
  values["samples"] = std::to_string(candidate.heldOutSamples);
  values["symbol"] = symbol;
  values["isControlled"] = isControlled;
  values["weights"] = weightLines(candidate);
  values["partial"] = inPartialWarp(region, candidate);
  values["inputs"] = inputLines(region, candidate);
  values["exactWarps"] = false;
  if (candidate.exactWarps > 0)
    values["exactWarps"] =
        Object{{"limit", text("{0:x8}u", static_cast<std::uint32_t>(candidate.exactWarps * UINT32_MAX))}};
  return renderTemplate("model", std::move(values));
}

} // namespace

std::string modelCode(const Region& region, const Candidate& candidate, const std::string& symbol) {
  return codeOf(region, candidate, symbol, /*isControlled=*/false);
}

std::string steerableModelCode(const Region& region, const Candidate& candidate, const std::string& symbol) {
  return codeOf(region, candidate, symbol, /*isControlled=*/true);
}

} // namespace approxcc
