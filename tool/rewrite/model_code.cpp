#include "rewrite/model_code.h"

#include "model/arithmetic.h"
#include "model/digits.h"
#include "model/packed_weights.h"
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

std::string carrierType(ScalarType type) {
  if (type == ScalarType::Bool) return "bool";
  if (type == ScalarType::Integer) return "long long";
  return type == ScalarType::Double ? "double" : "float";
}

/// A literal of the type's working type.
std::string literal(double value, ScalarType type) {
  std::string digits =
      isWide(type) ? shortestDigits(value) : shortestDigits(static_cast<float>(boundFor(value, type)));
  if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
  return isWide(type) ? digits : digits + 'f';
}

std::string braced(const std::string& list) { return '{' + list + '}'; }

template <class Numbers> std::string literals(const Numbers& values, ScalarType type) {
  return braced(
      llvm::join(llvm::map_range(values, [&](double value) { return literal(value, type); }), ", "));
}

std::string inputCode(std::size_t index, ScalarType type) {
  const std::string working = carrierType(workingType(type));
  return carrierType(type) == working ? text("in{0}", index)
                                      : text("static_cast<{0}>(in{1})", working, index);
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

std::string transformedInput(const Feature& feature, ScalarType type) {
  std::string x = inputCode(feature.input, type);
  switch (feature.transform) {
  case InputTransform::Log: return text("rt::logOf({0})", x);
  case InputTransform::Asinh:
    return text("rt::asinhOf(rt::times({0}, {1}))", x, literal(1 / feature.parameter, type));
  case InputTransform::Sqrt: return text("rt::sqrtOf({0})", x);
  case InputTransform::Equals:
    return text("{0} ? {1} : {2}", equalsCode(x, feature.parameter, type), literal(1, type),
                literal(0, type));
  case InputTransform::Linear: break;
  }
  return x;
}

Array featureLines(const Region& region, const Candidate& candidate) {
  Array lines;
  for (const Feature& feature : candidate.features) {
    const ScalarType type = region.inputs[feature.input].type;
    lines.push_back(Object{{"line", text("rt::feature({0}, {1}, {2})", transformedInput(feature, type),
                                         literal(feature.center, type), literal(feature.scale, type))}});
  }
  if (lines.empty()) lines.push_back(Object{{"line", "0.0f"}});
  return lines;
}

std::string unclampedOutput(const Readout& output, ScalarType type) {
  if (output.transform == OutputTransform::Classes)
    return text("rt::bestClass(columns + {0}, {1})", output.column, literals(output.classes, type));
  std::string u = text("columns[{0}]", output.column);
  if (!output.bypass.empty())
    u = text("rt::withBypass({0}, features, {1})", u, literals(output.bypass, ScalarType::Float));
  std::string t =
      text("rt::rescaled({0}, {1}, {2})", u, literal(output.scale, type), literal(output.center, type));
  if (output.transform == OutputTransform::Linear) return t;
  const std::string y =
      text("rt::{0}({1})", output.transform == OutputTransform::Log ? "expOf" : "sinhOf", t);
  return output.parameter == 1 ? y : text("rt::times({0}, {1})", y, literal(output.parameter, type));
}

std::string outputCode(const Readout& output, ScalarType type) {
  std::string y = unclampedOutput(output, type);
  if (output.low) y = text("rt::atLeast({0}, {1})", y, literal(*output.low, type));
  if (output.high) y = text("rt::atMost({0}, {1})", y, literal(*output.high, type));
  return y;
}

std::string resultCode(std::size_t index, ScalarType type) {
  switch (type) {
  case ScalarType::Bool: return text("rt::nearestBool(y{0})", index);
  case ScalarType::Integer: return text("rt::nearestInteger(y{0})", index);
  case ScalarType::Half: return text("rt::nearestHalf(y{0})", index);
  case ScalarType::BFloat16: return text("rt::nearestBFloat16(y{0})", index);
  case ScalarType::Float:
  case ScalarType::Double: break;
  }
  return text("y{0}", index);
}

std::string capitalized(std::string_view word) {
  return llvm::toUpper(word.front()) + std::string(word.substr(1));
}

std::string shapeCode(const Candidate& candidate) {
  const std::size_t hiddenLayers = candidate.layers.size() - 1;
  return text("/*features*/ {0}, /*hidden layers*/ {1}, /*width*/ {2}, /*columns*/ {3},\n"
              "                          rt::Activation::{4}, rt::Precision::{5}",
              std::max<std::size_t>(candidate.features.size(), 1), hiddenLayers,
              hiddenLayers == 0 ? 0 : candidate.layers.front().biases.size(),
              candidate.layers.back().biases.size(), capitalized(nameOf(candidate.activation)),
              capitalized(nameOf(candidate.precision)));
}

Array weightLines(const Candidate& candidate) {
  const auto vectorCode = [](const WeightVector& v) {
    return braced(text("{0:x8}, {1:x8}, {2:x8}, {3:x8}", v[0], v[1], v[2], v[3])) + ',';
  };
  const std::vector<WeightVector> vectors = packWeights(candidate);
  Array lines;
  for (std::size_t i = 0; i < vectors.size(); i += 2)
    lines.push_back(Object{
        {"line", vectorCode(vectors[i]) + (i + 1 < vectors.size() ? ' ' + vectorCode(vectors[i + 1]) : "")}});
  return lines;
}

/// Picoseconds on the H100, fitted to benchmarks/network/speed.py.
double threadCost(const Candidate& candidate) {
  std::size_t weights = 0;
  for (const Layer& layer : candidate.layers) weights += layer.weights.size() * layer.weights.front().size();
  const double perWeight = candidate.precision == Precision::Split ? 0.34 : 0.24;
  return 6 + (perWeight * static_cast<double>(weights));
}

void addInputs(Object& values, const Region& region, const Candidate& candidate) {
  Array inputs;
  std::vector<std::string> parameters;
  for (const auto& [index, input, domain] : llvm::enumerate(region.inputs, candidate.domain)) {
    parameters.push_back(text("{0} in{1}", carrierType(input.type), index));
    inputs.push_back(Object{{"index", std::to_string(index)},
                            {"domain", commentText(describeDomain(domain))},
                            {"guard", guardCode(domain, inputCode(index, input.type), input.type)}});
  }
  values["inputs"] = std::move(inputs);
  values["parameters"] = llvm::join(parameters, ", ");
}

void addOutputs(Object& values, const Region& region, const Candidate& candidate) {
  Array outputs;
  std::string results = "trusted";
  for (const auto& [index, output, readout] : llvm::enumerate(region.outputs, candidate.outputs)) {
    const std::string error = describeError(output.metric, heldOutError(candidate, index, output.metric));
    results += ", " + resultCode(index, output.type);
    outputs.push_back(Object{
        {"index", std::to_string(index)},
        {"description", commentText(text("{0}, {1} error {2}", output.name, nameOf(output.metric), error))},
        {"type", carrierType(output.type)},
        {"real", carrierType(workingType(output.type))},
        {"value", outputCode(readout, output.type)},
        {"largest", literal(largestValue(output.type), output.type)}});
  }
  values["outputs"] = std::move(outputs);
  values["results"] = braced(results);
}

} // namespace

std::string modelCode(const Region& region, const Candidate& candidate, const std::string& symbol) {
  checkFits(candidate, region);
  Object values{{"name", commentText(region.name)},
                {"network", describeNetwork(candidate)},
                {"samples", std::to_string(candidate.heldOutSamples)},
                {"symbol", symbol},
                {"shape", shapeCode(candidate)},
                {"weights", weightLines(candidate)},
                {"partial", threadCost(candidate) < region.exactCost ? "PerThread" : "Exact"},
                {"features", featureLines(region, candidate)},
                {"doubt", false}};
  if (candidate.doubt)
    values["doubt"] = Object{{"column", std::to_string(candidate.doubt->column)},
                             {"threshold", literal(candidate.doubt->threshold, ScalarType::Float)}};
  addInputs(values, region, candidate);
  addOutputs(values, region, candidate);
  return renderTemplate("model", std::move(values));
}

} // namespace approxcc
