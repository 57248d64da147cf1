#include "rewrite/model_expressions.h"

#include "model/arithmetic.h"
#include "model/digits.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace approxcc {
namespace {

using llvm::json::Array;
using llvm::json::Object;

// Each statement asks `numbers` once, so that their order is not the compiler's choice.

std::string braced(const std::string& list) { return '{' + list + '}'; }

template <class Values> std::string listCode(const Values& values, ScalarType type, Numbers& numbers) {
  std::vector<std::string> parts;
  parts.reserve(values.size());
  for (const double value : values) parts.push_back(numbers(value, type));
  return braced(llvm::join(parts, ", "));
}

std::string transformedInput(const Feature& feature, const InputDomain& domain, ScalarType type,
                             Numbers& numbers) {
  std::string x = inputCode(feature.input, type);
  const bool isNormal =
      numbers.areFixed() && !isWide(type) && domain.low >= std::numeric_limits<float>::min();
  switch (feature.transform) {
  case InputTransform::Log: return text("rt::{0}({1})", isNormal ? "logOfNormal" : "logOf", x);
  case InputTransform::Asinh:
    return text("rt::asinhOf(rt::times({0}, {1}))", x, numbers(1 / feature.parameter, type));
  case InputTransform::Sqrt: return text("rt::{0}({1})", isNormal ? "sqrtOfNormal" : "sqrtOf", x);
  case InputTransform::Equals:
    return text("rt::equals({0}, {1}) ? {2} : {3}", x, numbers(feature.parameter, type), literal(1, type),
                literal(0, type));
  case InputTransform::Linear: break;
  }
  return x;
}

Array featureLines(const Region& region, const Candidate& candidate, Numbers& numbers) {
  Array lines;
  for (const Feature& feature : candidate.features) {
    const ScalarType type = region.inputs[feature.input].type;
    const std::string t = transformedInput(feature, candidate.domain[feature.input], type, numbers);
    const std::string center = numbers(feature.center, type);
    lines.push_back(
        Object{{"line", text("rt::feature({0}, {1}, {2})", t, center, numbers(feature.scale, type))}});
  }
  if (lines.empty()) lines.push_back(Object{{"line", "0.0f"}});
  return lines;
}

std::string unclampedOutput(std::size_t index, const Readout& output, ScalarType type, Numbers& numbers) {
  if (output.transform == OutputTransform::Classes)
    return text("rt::bestClass(columns + {0}, {1})", output.column, listCode(output.classes, type, numbers));
  std::string u = text("columns[{0}]", output.column);
  if (!output.bypass.empty()) u += text(" + bypass{0}", index);
  const std::string scale = numbers(output.scale, type);
  std::string t = text("rt::rescaled({0}, {1}, {2})", u, scale, numbers(output.center, type));
  if (output.transform == OutputTransform::Linear) return t;
  const std::string y =
      text("rt::{0}({1})", output.transform == OutputTransform::Log ? "expOf" : "sinhOf", t);
  return output.parameter == 1 && numbers.areFixed()
             ? y
             : text("rt::times({0}, {1})", y, numbers(output.parameter, type));
}

std::string clamped(std::string y, const Readout& output, ScalarType type, Numbers& numbers) {
  if (output.low || !numbers.areFixed())
    y = text("rt::atLeast({0}, {1})", y, numbers(output.low.value_or(-HUGE_VAL), type));
  if (output.high || !numbers.areFixed())
    y = text("rt::atMost({0}, {1})", y, numbers(output.high.value_or(HUGE_VAL), type));
  return y;
}

/// `y` stands for the result before it is clamped.
Object overshootTest(const std::string& y, const Readout& output, ScalarType type, Numbers& numbers) {
  const std::string lowest = numbers(*output.low - output.overshoot->below, type);
  return Object{{"unclamped", y},
                {"lowest", lowest},
                {"highest", numbers(*output.high + output.overshoot->above, type)}};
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

/// Picoseconds on the H100, fitted to benchmarks/network/speed.py.
double threadCost(const Candidate& candidate) {
  std::size_t weights = 0;
  for (const Layer& layer : candidate.layers) weights += layer.weights.size() * layer.weights.front().size();
  const double perWeight = candidate.precision == Precision::Split ? 0.34 : 0.24;
  return 6 + (perWeight * static_cast<double>(weights));
}

void addOutputs(Object& values, const Region& region, const Candidate& candidate, Numbers& numbers) {
  Array outputs;
  Array bypasses;
  std::string results = "trusted";
  for (const auto& [index, output, readout] : llvm::enumerate(region.outputs, candidate.outputs)) {
    results += ", " + resultCode(index, output.type);
    if (!readout.bypass.empty())
      bypasses.push_back(Object{{"index", std::to_string(index)},
                                {"factors", listCode(readout.bypass, ScalarType::Float, numbers)}});
    Object line{{"index", std::to_string(index)},
                {"type", carrierType(output.type)},
                {"real", carrierType(workingType(output.type))},
                {"overshoot", false},
                {"largest", literal(largestValue(output.type), output.type)}};
    std::string y = unclampedOutput(index, readout, output.type, numbers);
    if (readout.overshoot)
      line["overshoot"] = overshootTest(std::exchange(y, text("u{0}", index)), readout, output.type, numbers);
    line["value"] = clamped(y, readout, output.type, numbers);
    outputs.push_back(std::move(line));
  }
  values["outputs"] = std::move(outputs);
  values["bypasses"] = std::move(bypasses);
  values["results"] = braced(results);
}

} // namespace

std::string carrierType(ScalarType type) {
  if (type == ScalarType::Bool) return "bool";
  if (type == ScalarType::Integer) return "long long";
  return type == ScalarType::Double ? "double" : "float";
}

std::string literal(double value, ScalarType type) {
  std::string digits =
      isWide(type) ? shortestDigits(value) : shortestDigits(static_cast<float>(boundFor(value, type)));
  if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
  return isWide(type) ? digits : digits + 'f';
}

std::string inputCode(std::size_t index, ScalarType type) {
  const std::string working = carrierType(workingType(type));
  return carrierType(type) == working ? text("in{0}", index)
                                      : text("static_cast<{0}>(in{1})", working, index);
}

std::string inPartialWarp(const Region& region, const Candidate& candidate) {
  return threadCost(candidate) < region.exactCost ? "PerThread" : "Exact";
}

Object modelExpressions(const Region& region, const Candidate& candidate, Numbers& numbers) {
  std::vector<std::string> parameters;
  for (const auto& [index, input] : llvm::enumerate(region.inputs))
    parameters.push_back(text("{0} in{1}", carrierType(input.type), index));
  Object values{{"parameters", llvm::join(parameters, ", ")},
                {"shape", shapeCode(candidate)},
                {"features", featureLines(region, candidate, numbers)},
                {"doubt", false}};
  if (candidate.doubt)
    values["doubt"] = Object{{"column", std::to_string(candidate.doubt->column)},
                             {"threshold", numbers(candidate.doubt->threshold, ScalarType::Float)}};
  addOutputs(values, region, candidate, numbers);
  return values;
}

} // namespace approxcc
