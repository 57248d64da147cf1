#include "technique/network/body.h"

#include "ir/scalar.h"
#include "support/error.h"
#include "support/text_template.h"
#include "technique/network/fused_feature.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <cmath>
#include <limits>

namespace approxcc {
namespace {

using llvm::json::Array;
using llvm::json::Object;

// Each statement asks `numbers` once, so that their order is not the compiler's choice.

std::string braced(const std::string& list) { return '{' + list + '}'; }

template <class Values> std::string listCode(const Values& values, ScalarType type, const Numbers& numbers) {
  std::vector<std::string> parts;
  parts.reserve(values.size());
  for (const double value : values) parts.push_back(numbers(value, type));
  return braced(llvm::join(parts, ", "));
}

std::string transformedInput(const Feature& feature, const InputDomain& domain, ScalarType type,
                             const Numbers& numbers) {
  std::string x = inputCode(feature.input, type);
  if (feature.minus) x = text("rt::minus({0}, {1})", x, inputCode(*feature.minus, type));
  const bool isNormal = numbers.areFixed && !isWide(type) && domain.low >= std::numeric_limits<float>::min();
  switch (feature.transform) {
  case InputTransform::Log: return text("rt::{0}({1})", isNormal ? "logOfNormal" : "logOf", x);
  case InputTransform::Asinh:
    return text("rt::asinhOf(rt::times({0}, {1}))", x, numbers(1 / feature.parameter, type));
  case InputTransform::Sqrt: return text("rt::{0}({1})", isNormal ? "sqrtOfNormal" : "sqrtOf", x);
  case InputTransform::Equals:
    return text("rt::equals({0}, {1}) ? {2} : {3}", x, numbers(feature.parameter, type), literal(1, type),
                literal(0, type));
  default: break;
  }
  return x;
}

std::string polarInput(const Feature& feature, const Region& region, const Candidate& candidate,
                       const Numbers& numbers) {
  const auto differenceOf = [&](const Feature& each) {
    const ScalarType type = region.inputs[each.input].type;
    return text("static_cast<float>(rt::minus({0}, {1}))", inputCode(each.input, type),
                inputCode(*each.minus, type));
  };
  std::string squared = "0.0f";
  for (const Feature& each : candidate.features)
    if (each.transform == InputTransform::Direction)
      squared = text("rt::plusSquare({0}, {1})", squared, differenceOf(each));
  squared = text("rt::atLeast({0}, {1})", squared,
                 numbers(feature.parameter * feature.parameter, ScalarType::Float));
  if (!feature.minus) return text("rt::logOfNormal({0})", squared);
  const std::string direction = text("rt::overRoot({0}, {1})", differenceOf(feature), squared);
  return feature.transform == InputTransform::Share ? text("rt::plusSquare(0.0f, {0})", direction)
                                                    : direction;
}

Array featureLines(const Region& region, const Candidate& candidate, const Numbers& numbers) {
  Array lines;
  for (const Feature& feature : candidate.features) {
    const ScalarType type = feature.isPolar() ? ScalarType::Float : region.inputs[feature.input].type;
    const std::string t = feature.isPolar()
                              ? polarInput(feature, region, candidate, numbers)
                              : transformedInput(feature, candidate.domain[feature.input], type, numbers);
    if (const auto fused = numbers.areFixed ? fusedFeatureOf(feature, type, candidate) : std::nullopt) {
      lines.push_back(Object{{"line", fused->code(t)}});
      continue;
    }
    const std::string center = numbers(feature.center, type);
    lines.push_back(
        Object{{"line", text("rt::feature({0}, {1}, {2})", t, center, numbers(feature.scale, type))}});
  }
  if (lines.empty()) lines.push_back(Object{{"line", "0.0f"}});
  return lines;
}

std::string unclampedOutput(std::size_t index, const Readout& output, ScalarType type,
                            const Numbers& numbers) {
  if (output.transform == OutputTransform::Classes)
    return text("rt::bestClass(columns + {0}, {1})", output.column, listCode(output.classes, type, numbers));
  std::string u = text("columns[{0}]", output.column);
  if (!output.bypass.empty()) u += text(" + bypass{0}", index);
  const std::string scale = numbers(output.scale, type);
  std::string t = text("rt::rescaled({0}, {1}, {2})", u, scale, numbers(output.center, type));
  if (output.transform == OutputTransform::Linear) return t;
  const std::string y =
      text("rt::{0}({1})", output.transform == OutputTransform::Log ? "expOf" : "sinhOf", t);
  return output.parameter == 1 && numbers.areFixed
             ? y
             : text("rt::times({0}, {1})", y, numbers(output.parameter, type));
}

std::string clamped(std::string y, const Readout& output, ScalarType type, const Numbers& numbers) {
  if (output.low || !numbers.areFixed)
    y = text("rt::atLeast({0}, {1})", y, numbers(output.low.value_or(-HUGE_VAL), type));
  if (output.high || !numbers.areFixed)
    y = text("rt::atMost({0}, {1})", y, numbers(output.high.value_or(HUGE_VAL), type));
  return y;
}

/// `y` stands for the result before it is clamped.
Object overshootTest(const std::string& y, const Readout& output, ScalarType type, const Numbers& numbers) {
  const std::string lowest = numbers(*output.low - output.overshoot->below, type);
  return Object{{"unclamped", y},
                {"lowest", lowest},
                {"highest", numbers(*output.high + output.overshoot->above, type)}};
}

/// Whether the test of the output fails for a column that is not finite.
bool showsOverflow(const Readout& output) {
  return output.transform == OutputTransform::Linear && (output.overshoot || (!output.low && !output.high));
}

void addOutputs(Object& values, const Region& region, const Candidate& candidate, const Numbers& numbers) {
  Array outputs;
  Array bypasses;

  for (const auto& [index, output, readout] : llvm::enumerate(region.outputs, candidate.outputs)) {

    if (!readout.bypass.empty())
      bypasses.push_back(Object{{"index", std::to_string(index)},
                                {"factors", listCode(readout.bypass, ScalarType::Float, numbers)}});
    Object line{{"index", std::to_string(index)},

                {"real", std::string(traitsOf(workingType(output.type)).carrier)},
                {"overshoot", false},
                {"largest", literal(traitsOf(output.type).largest, output.type)}};
    std::string y = unclampedOutput(index, readout, output.type, numbers);
    if (readout.overshoot)
      line["overshoot"] = overshootTest(std::exchange(y, text("u{0}", index)), readout, output.type, numbers);
    line["value"] = clamped(y, readout, output.type, numbers);
    outputs.push_back(std::move(line));
  }
  values["outputs"] = std::move(outputs);
  values["bypasses"] = std::move(bypasses);
}

} // namespace

std::string networkBody(const Region& region, const Candidate& candidate, const Numbers& numbers) {
  Object values{{"features", featureLines(region, candidate, numbers)},
                {"doubt", false},
                {"isBuiltIn", numbers.areFixed},
                {"checksColumns",
                 !numbers.areFixed || candidate.doubt || !llvm::all_of(candidate.outputs, showsOverflow)}};
  if (candidate.doubt)
    values["doubt"] = Object{{"column", std::to_string(candidate.doubt->column)},
                             {"threshold", numbers(candidate.doubt->threshold, ScalarType::Float)}};
  addOutputs(values, region, candidate, numbers);
  return renderTemplate("network", std::move(values));
}

} // namespace approxcc
