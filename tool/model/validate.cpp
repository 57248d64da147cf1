#include "model/arithmetic.h"
#include "model/candidate.h"
#include "model/transforms.h"
#include "support/error.h"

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

template <class Numbers> void requireAllFinite(const Numbers& numbers, const std::string& member) {
  require(llvm::all_of(numbers, [](double x) { return std::isfinite(x); }), member, "must be finite");
}

void requireAllHalves(const std::vector<float>& numbers, const std::string& member) {
  require(llvm::all_of(numbers, [](double x) { return std::abs(x) <= kLargestHalf; }), member,
          "must lie within fp16's range, from -65504 to 65504");
}

void validateDomain(const InputDomain& domain, const std::string& at) {
  constexpr std::size_t kMaxListedValues = 256;
  requireFinite(domain.low, at + ".low");
  requireFinite(domain.high, at + ".high");
  require(domain.low <= domain.high, at + ".low", "must not be over high");
  requireSize(domain.values.size(), 0, kMaxListedValues, at + ".values");
  require(llvm::all_of(domain.values, [&](double x) { return x >= domain.low && x <= domain.high; }),
          at + ".values", "must lie from low to high");
}

void validateFeature(const Feature& feature, std::size_t inputs, const std::string& at) {
  require(feature.input < inputs, at + ".input", "must be an index into domain");
  requireFinite(feature.parameter, at + ".parameter");
  requireFinite(feature.center, at + ".center");
  requireFinite(feature.scale, at + ".scale");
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
  requireFinite(output.parameter, at + ".parameter");
  requireFinite(output.center, at + ".center");
  requireFinite(output.scale, at + ".scale");
  requireFinite(output.low.value_or(0), at + ".low");
  requireFinite(output.high.value_or(0), at + ".high");
  require(!output.low || !output.high || *output.low <= *output.high, at + ".low", "must not be over high");
  if (const auto& overshoot = output.overshoot)
    require(output.low && output.high && overshoot->below >= 0 && overshoot->above >= 0 &&
                std::isfinite(*output.low - overshoot->below) &&
                std::isfinite(*output.high + overshoot->above),
            at + ".overshoot", "must lead from low and high outwards, to finite numbers");
  require(output.transform != OutputTransform::Log || std::abs(output.parameter) == 1, at + ".parameter",
          "must be 1 or -1 for log");
  require(output.transform != OutputTransform::Asinh || output.parameter != 0, at + ".parameter",
          "must not be 0 for asinh");

  const bool hasClasses = output.transform == OutputTransform::Classes;
  requireSize(output.classes.size(), hasClasses ? 1 : 0, hasClasses ? columns - output.column : 0,
              at + ".classes");
  requireAllFinite(output.classes, at + ".classes");
  const std::size_t bypassed = hasClasses || output.bypass.empty() ? 0 : candidate.features.size();
  requireSize(output.bypass.size(), bypassed, bypassed, at + ".bypass");
  requireAllHalves(output.bypass, at + ".bypass");
}

void validateBreakdown(const Breakdown& breakdown, std::size_t inputs, const std::string& at) {
  constexpr std::size_t kMaxBins = 256;
  require(breakdown.lowest > 0 && std::isfinite(breakdown.lowest), at + ".lowest", "must be positive");
  requireSize(breakdown.counts.size(), 0, kMaxBins, at + ".counts");
  requireSize(breakdown.curves.size(), 0, inputs, at + ".curves");
  for (const auto& [index, curve] : llvm::enumerate(breakdown.curves)) {
    const std::string member = text("{0}.curves[{1}]", at, index);
    require(curve.input < inputs, member + ".input", "must be an index into domain");
    requireSize(curve.at.size(), 1, kMaxBins, member + ".at");
    requireAllFinite(curve.at, member + ".at");
    requireSize(curve.mean.size(), curve.at.size(), curve.at.size(), member + ".mean");
    requireSize(curve.largest.size(), curve.at.size(), curve.at.size(), member + ".largest");
  }
}

void validateMeasurements(const Candidate& candidate) {
  require(candidate.exactShare >= 0 && candidate.exactShare <= 1, "exact_share", "must lie from 0 to 1");
  require(candidate.exactWarps >= 0 && candidate.exactWarps <= 1, "exact_warps", "must lie from 0 to 1");
  require(candidate.cost >= 0 && std::isfinite(candidate.cost), "cost", "must be finite and not negative");
  requireSize(candidate.errors.size(), candidate.outputs.size(), candidate.outputs.size(), "errors");
  for (const auto& [index, error] : llvm::enumerate(candidate.errors)) {
    const std::string at = text("errors[{0}]", index);
    for (const auto& [metric, value] : error.metrics)
      require(value >= 0, text("{0}.metrics.{1}", at, nameOf(metric)), "must not be negative");
    for (const auto& [rank, call] : llvm::enumerate(error.worst))
      requireSize(call.inputs.size(), candidate.domain.size(), candidate.domain.size(),
                  text("{0}.worst[{1}].inputs", at, rank));
    if (error.breakdown) validateBreakdown(*error.breakdown, candidate.domain.size(), at + ".breakdown");
  }
}

void requireFitsType(double number, ScalarType type, const std::string& member) {
  require(std::abs(number) <= largestValue(workingType(type)), member, "must lie within float's range");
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

void validate(const Candidate& candidate) {
  requireSize(candidate.domain.size(), 0, kMaxValues, "domain");
  for (const auto& [index, domain] : llvm::enumerate(candidate.domain))
    validateDomain(domain, text("domain[{0}]", index));
  requireSize(candidate.features.size(), 0, kMaxFeatures, "features");
  for (const auto& [index, feature] : llvm::enumerate(candidate.features))
    validateFeature(feature, candidate.domain.size(), text("features[{0}]", index));
  validateLayers(candidate);
  requireSize(candidate.outputs.size(), 1, kMaxValues, "outputs");
  for (const auto& [index, output] : llvm::enumerate(candidate.outputs))
    validateOutput(output, candidate, text("outputs[{0}]", index));
  if (candidate.doubt) {
    require(candidate.doubt->column < candidate.layers.back().biases.size(), "doubt.column",
            "must be a unit of the last layer");
    requireFinite(candidate.doubt->threshold, "doubt.threshold");
  }
  validateMeasurements(candidate);
}

void checkFits(const Candidate& candidate, const Region& region) {
  validate(candidate);
  if (candidate.domain.size() != region.inputs.size() || candidate.outputs.size() != region.outputs.size())
    fail("the model has {0} inputs and {1} outputs, but region '{2}' has {3} and {4}",
         candidate.domain.size(), candidate.outputs.size(), region.name, region.inputs.size(),
         region.outputs.size());
  for (const auto& [index, domain, input] : llvm::enumerate(candidate.domain, region.inputs))
    if (domain.input != input.name)
      fail("domain[{0}].input is '{1}', but region '{2}' has '{3}' there", index, domain.input, region.name,
           input.name);
  for (const auto& [index, feature] : llvm::enumerate(candidate.features))
    checkFeatureFits(feature, candidate.domain[feature.input], region.inputs[feature.input].type,
                     text("features[{0}]", index));
  for (const auto& [index, readout, output] : llvm::enumerate(candidate.outputs, region.outputs)) {
    if (readout.name != output.name)
      fail("outputs[{0}].name is '{1}', but region '{2}' has '{3}' there", index, readout.name, region.name,
           output.name);
    checkOutputFits(readout, output.type, text("outputs[{0}]", index));
  }
}

} // namespace approxcc
