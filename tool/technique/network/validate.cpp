#include "support/error.h"
#include "technique/network/arithmetic.h"
#include "technique/network/candidate.h"
#include "technique/network/transforms.h"

#include <llvm/ADT/STLExtras.h>

namespace approxcc {
namespace {

void require(bool holds, const std::string& member, std::string_view what) {
  if (!holds) fail("{0} {1}", member, what);
}

void requireSize(std::size_t size, std::size_t low, std::size_t high, const std::string& member) {
  if (size >= low && size <= high) return;
  if (low == high) fail("{0} must have {1} entries, not {2}", member, low, size);
  fail("{0} must have {1} to {2} entries, not {3}", member, low, high, size);
}

void requireFinite(double number, const std::string& member) {
  require(std::isfinite(number), member, "must be finite");
}

void requireAllFinite(const std::vector<float>& numbers, const std::string& member) {
  require(llvm::all_of(numbers, [](double x) { return std::isfinite(x); }), member, "must be finite");
}

void requireAllHalves(const std::vector<float>& numbers, const std::string& member) {
  require(llvm::all_of(numbers, [](double x) { return std::abs(x) <= kLargestHalf; }), member,
          "must lie within fp16's range, from -65504 to 65504");
}

void validateFeature(const Feature& feature, std::size_t inputs, const std::string& at) {
  require(feature.input < inputs, at + ".input", "must be an index into domain");
  require(feature.minus.value_or(0) < inputs, at + ".minus", "must be an index into domain");
  require(!feature.isPolar() ||
              (feature.minus.has_value() == (feature.transform != InputTransform::Distance) &&
               feature.parameter >= 1e-18 && feature.parameter <= 1e18),
          at, "must have a least distance, and a direction another input");
  require(feature.transform != InputTransform::Asinh || feature.parameter != 0, at + ".parameter",
          "must not be 0 for asinh");
}

void validateLayers(const Candidate& candidate) {
  requireSize(candidate.layers.size(), 1, kMaxHiddenLayers + 1, "layers");
  std::size_t inputs = candidate.features.size();
  for (const auto& [index, layer] : llvm::enumerate(candidate.layers)) {
    const std::string at = text("layers[{0}]", index);
    const std::size_t units = layer.weights.size();
    const bool isLast = index + 1 == candidate.layers.size();
    if (isLast)
      requireSize(units, 1, kMaxColumns, at + ".weights");
    else if (index == 0)
      require(units == 16 || units == 32 || units == 64, at + ".weights", "must have 16, 32 or 64 entries");
    else
      requireSize(units, inputs, inputs, at + ".weights");
    for (const auto& [unit, row] : llvm::enumerate(layer.weights)) {
      const std::string member = text("{0}.weights[{1}]", at, unit);
      requireSize(row.size(), inputs, inputs, member);
      requireAllHalves(row, member);
    }
    requireSize(layer.biases.size(), units, units, at + ".biases");
    requireAllFinite(layer.biases, at + ".biases");
    if (!isLast && candidate.precision == Precision::Half) requireAllHalves(layer.biases, at + ".biases");
    inputs = units;
  }
}

void validateOutput(const Readout& output, const Candidate& candidate, const std::string& at) {
  const std::size_t columns = candidate.layers.back().biases.size();
  require(output.column < columns, at + ".column", "must be a unit of the last layer");
  requireFinite(output.low.value_or(0), at + ".low");
  requireFinite(output.high.value_or(0), at + ".high");
  require(!output.low || !output.high || *output.low <= *output.high, at + ".low", "must not be over high");
  if (const auto& overshoot = output.overshoot)
    require(output.low && output.high && std::isfinite(*output.low - overshoot->below) &&
                std::isfinite(*output.high + overshoot->above),
            at + ".overshoot", "must lead from low and high outwards, to finite numbers");
  require(output.transform != OutputTransform::Log || std::abs(output.parameter) == 1, at + ".parameter",
          "must be 1 or -1 for log");
  require(output.transform != OutputTransform::Asinh || output.parameter != 0, at + ".parameter",
          "must not be 0 for asinh");

  const bool hasClasses = output.transform == OutputTransform::Classes;
  requireSize(output.classes.size(), hasClasses ? 1 : 0, hasClasses ? columns - output.column : 0,
              at + ".classes");

  const std::size_t bypassed = hasClasses || output.bypass.empty() ? 0 : candidate.features.size();
  requireSize(output.bypass.size(), bypassed, bypassed, at + ".bypass");
  requireAllHalves(output.bypass, at + ".bypass");
}

void requireFitsType(double number, ScalarType type, const std::string& member) {
  require(std::abs(number) <= traitsOf(workingType(type)).largest, member, "must lie within float's range");
}

/// Transforms are monotonic, so the domain's ends bound a feature. The run time relies on that bound.
void checkFeatureFits(const Feature& feature, const InputDomain& domain, ScalarType type,
                      const std::string& at) {
  const bool isAsinh = feature.transform == InputTransform::Asinh;
  requireFitsType(isAsinh ? 1 / feature.parameter : feature.parameter, type, at + ".parameter");
  requireFitsType(feature.center, type, at + ".center");
  requireFitsType(feature.scale, type, at + ".scale");
  std::vector<double> extremes = {boundFor(domain.low, type), boundFor(domain.high, type)};
  if (feature.transform == InputTransform::Equals)
    extremes = {boundFor(feature.parameter, type), std::numeric_limits<double>::infinity()};
  for (const double x : extremes)
    require(std::abs(featureValue(feature, type, x)) <= kLargestHalf, at,
            "must stay within fp16's range over its input's domain");
}

void checkOutputFits(const Readout& output, ScalarType type, const std::string& at) {
  requireFitsType(output.parameter, type, at + ".parameter");
  requireFitsType(output.center, type, at + ".center");
  requireFitsType(output.scale, type, at + ".scale");
  require(output.transform != OutputTransform::Asinh || boundFor(output.parameter, type) != 0,
          at + ".parameter", "must lie within float's range");
  for (const double value : output.classes) requireFitsType(value, type, at + ".classes");
}

} // namespace

void Candidate::validate() const {
  requireSize(features.size(), 0, kMaxFeatures, "features");
  for (const auto& [index, feature] : llvm::enumerate(features))
    validateFeature(feature, domain.size(), text("features[{0}]", index));
  validateLayers(*this);
  requireSize(outputs.size(), 1, kMaxValues, "outputs");
  requireSize(errors.size(), outputs.size(), outputs.size(), "errors");
  for (const auto& [index, output] : llvm::enumerate(outputs))
    validateOutput(output, *this, text("outputs[{0}]", index));
  if (!doubt) return;
  require(doubt->column < layers.back().biases.size(), "doubt.column", "must be a unit of the last layer");
  requireFinite(doubt->threshold, "doubt.threshold");
}

void Candidate::check(const Region& region) const {
  validate();
  Model::check(region);
  for (const auto& [index, feature] : llvm::enumerate(features)) {
    const ScalarType type = region.inputs[feature.input].type;
    const std::string at = text("features[{0}]", index);
    InputDomain span = domain[feature.input];
    if (feature.minus) {
      require(region.inputs[*feature.minus].type == type, at + ".minus", "must be an input of the same type");
      span = {.low = span.low - domain[*feature.minus].high, .high = span.high - domain[*feature.minus].low};
    }
    if (feature.isPolar()) {
      require(!feature.minus || std::max(-span.low, span.high) < 1e18, at,
              "has a difference whose square float cannot hold");
      span = {.low = -128, .high = 128};
    }
    checkFeatureFits(feature, span, feature.isPolar() ? ScalarType::Float : type, at);
  }
  for (const auto& [index, readout, output] : llvm::enumerate(outputs, region.outputs)) {
    if (readout.name != output.name)
      fail("outputs[{0}].name is '{1}', but region '{2}' has '{3}' there", index, readout.name, region.name,
           output.name);
    checkOutputFits(readout, output.type, text("outputs[{0}]", index));
  }
}

} // namespace approxcc
