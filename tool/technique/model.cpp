#include "technique/model.h"

#include "ir/scalar.h"

#include <llvm/ADT/STLExtras.h>

#include <array>
#include <cmath>

namespace approxcc {

void appendWords(std::vector<unsigned>& words, double value, ScalarType type) {
  if (isWide(type))
    llvm::append_range(words, std::bit_cast<std::array<unsigned, 2>>(value));
  else
    words.push_back(
        std::bit_cast<unsigned>(static_cast<float>(std::isinf(value) ? value : boundFor(value, type))));
}

std::string ModelData::add(double value, ScalarType type) {
  const std::size_t index = numbers.size();
  appendWords(numbers, value, type);
  return text("model.{0}({1})", isWide(type) ? "wide" : "narrow", index);
}

double Model::expectedCost(const Region& region) const {
  return ((cost + surchargeOnTarget(region) + gpuFor(region).surchargeFor(doubleInstructions(region))) *
          (followsBranches() ? divergence(region) : 1)) +
         ((1 - region.evidence.wholeWarps) * surchargeInPartialWarp(region));
}

double Model::doubleInstructions(const Region& region) const {
  // The guard's two tests, a change of scale and a conversion.
  constexpr double kOfInput = 4, kOfOutput = 2;
  const auto isDouble = [](const Value& value) { return value.type == ScalarType::Double; };
  return (kOfInput * static_cast<double>(llvm::count_if(region.inputs, isDouble))) +
         (kOfOutput * static_cast<double>(llvm::count_if(region.outputs, isDouble)));
}

void Model::check(const Region& region) const {
  if (domain.size() != region.inputs.size() || errors.size() != region.outputs.size())
    fail("the model has {0} inputs and {1} outputs, but region '{2}' has {3} and {4}", domain.size(),
         errors.size(), region.name, region.inputs.size(), region.outputs.size());
  for (const auto& [index, own, input] : llvm::enumerate(domain, region.inputs))
    if (own.input != input.name)
      fail("domain[{0}].input is '{1}', but region '{2}' has '{3}' there", index, own.input, region.name,
           input.name);
  for (const auto& [index, output] : llvm::enumerate(region.outputs))
    if (baseOf(index) && output.type != ScalarType::Float && output.type != ScalarType::Double)
      fail("change_of[{0}] is set, but '{1}' is neither float nor double", index, output.name);
}

Emulator Model::emulator(const Region& region) const {
  check(region);
  return [inputs = region.inputs, outputs = region.outputs, domain = domain,
          excluded = anyOf(exclusions).words(), changeOf = changeOf,
          run = unguardedEmulator(region)](Row call) -> Emulator::result_type {
    if (call.size() != domain.size()) fail("the model takes {0} inputs, not {1}", domain.size(), call.size());
    std::array<double, kMaxInputs> rounded{};
    for (std::size_t i = 0; i < call.size(); ++i) {
      const ScalarType type = inputs[i].type;
      // Rounding would make 2 or infinity a valid bool.
      rounded[i] =
          type == ScalarType::Bool && std::abs(call[i] - 0.5) > 0.5 ? call[i] : roundToType(call[i], type);
      if (!domain[i].admits(rounded[i], type)) return std::nullopt;
    }
    if (formula::evaluate(excluded.data(), [&](unsigned input) { return rounded[input]; }) != 0)
      return std::nullopt;
    Emulator::result_type results = run(Row(rounded).first(call.size()));
    if (results)
      for (const auto& [result, base, output] : llvm::zip(*results, changeOf, outputs))
        if (base) result = roundToType(result + roundToType(rounded[*base], output.type), output.type);
    return results;
  };
}

double Model::heldOutError(std::size_t output, Metric metric) const {
  return output < errors.size() && errors[output].metrics.contains(metric) ? errors[output].metrics.at(metric)
                                                                           : HUGE_VAL;
}

bool Model::mapMeasurements(Members& map) {
  constexpr std::size_t kMaxExclusions = 256;
  const auto isOfDomain = [&](const OutputError& error) {
    const std::vector<ErrorCurve> curves = error.breakdown.value_or(Breakdown()).curves;
    return llvm::all_of(error.worst,
                        [&](const WorstCall& call) { return call.inputs.size() == domain.size(); }) &&
           curves.size() <= domain.size() &&
           llvm::all_of(curves, [&](const ErrorCurve& curve) { return curve.input < domain.size(); });
  };
  const auto isWhole = [&](const Formula& exclusion) { return exclusion.isWhole(domain.size()); };
  const auto isInput = [&](std::optional<std::size_t> base) { return !base || *base < domain.size(); };
  return map("domain", domain) && map.ifPresent("exclusions", exclusions) &&
         map.ifPresent("change_of", changeOf) &&
         map.require(exclusions.size() <= kMaxExclusions && llvm::all_of(exclusions, isWhole), "exclusions",
                     "expected up to 256 whole formulas of the domain's inputs") &&
         map.require(llvm::all_of(changeOf, isInput), "change_of", "expected indices into domain") &&
         map("exact_share", exactShare, amount) && map.ifPresent("exact_warps", exactWarps, amount) &&
         map("cost", cost, amount) && map("held_out_samples", heldOutSamples) && map("errors", errors) &&
         map.require(domain.size() <= kMaxInputs, "domain", "more inputs than a region can have") &&
         map.require(exactShare <= 1, "exact_share", "expected no more than 1") &&
         map.require(exactWarps <= 1, "exact_warps", "expected no more than 1") &&
         map.require(std::isfinite(cost), "cost", "expected a finite number") &&
         map.require(llvm::all_of(errors, isOfDomain), "errors",
                     "expected worst calls and curves of the domain's inputs");
}

void Model::writeMeasurements(json::OStream& stream) const {
  writeAmount(stream, "exact_share", exactShare);
  if (exactWarps != 0) writeAmount(stream, "exact_warps", exactWarps);
  stream.attribute("held_out_samples", heldOutSamples);
  writeObjects(stream, "errors", errors, writeError);
  writeLines(stream, "domain", domain, domainLine);
  if (!exclusions.empty())
    writeLines(stream, "exclusions", exclusions,
               [](const Formula& each) { return text("{0}", toJSON(each)); });
  if (!changeOf.empty()) writeRaw(stream, "change_of", text("{0}", json::Value(json::Array(changeOf))));
}

std::vector<std::string> describeGuard(const Model& model) {
  std::vector<std::string> names;
  llvm::transform(model.domain, std::back_inserter(names), std::mem_fn(&InputDomain::input));
  std::vector<std::string> parts = {llvm::join(llvm::map_range(model.domain, describeDomain), ", ")};
  for (const Formula& exclusion : model.exclusions)
    parts.push_back("not where " + describeFormula(exclusion, names));
  return parts;
}

std::vector<std::string> describeTails(const Model& model, const Region& region) {
  std::vector<std::string> lines;
  for (const auto& [index, output, error] : llvm::enumerate(region.outputs, model.errors)) {
    std::vector<std::string> parts;
    if (output.metric == Metric::Each && error.tail) parts.push_back(describeTail(*error.tail));
    if (const auto base = model.baseOf(index))
      parts.push_back(text("measured on its change from '{0}'", region.inputs[*base].name));
    if (!parts.empty()) lines.push_back(output.name + ": " + llvm::join(parts, ", "));
  }
  return lines;
}

void writeTail(json::OStream& stream, const Model& model, const Region& region, std::size_t output) {
  if (const std::optional<Tail>& tail = model.errors[output].tail;
      tail && region.outputs[output].metric == Metric::Each) {
    writeAmount(stream, "p999", tail->p999);
    writeAmount(stream, "worst", tail->worst);
    writeAmount(stream, "floor", tail->floor);
  }
  if (const auto base = model.baseOf(output)) writeText(stream, "change_of", region.inputs[*base].name);
}

std::string literal(double value, ScalarType type) {
  std::string digits =
      isWide(type) ? shortestDigits(value) : shortestDigits(static_cast<float>(boundFor(value, type)));
  if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
  return isWide(type) ? digits : digits + 'f';
}

std::string inputCode(std::size_t index, ScalarType type) {
  const std::string_view working = traitsOf(workingType(type)).carrier;
  return traitsOf(type).carrier == working ? text("in{0}", index)
                                           : text("static_cast<{0}>(in{1})", working, index);
}

} // namespace approxcc
