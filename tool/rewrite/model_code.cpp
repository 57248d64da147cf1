#include "rewrite/model_code.h"

#include "ir/measure.h"
#include "ir/scalar.h"
#include "rewrite/formula_code.h"
#include "rewrite/source_text.h"
#include "support/text_template.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace approxcc {
namespace {

std::string equalsCode(const std::string& x, double value, ScalarType type) {
  return text("rt::equals({0}, {1})", x, literal(value, type));
}

std::string guardCode(const InputDomain& domain, const std::string& x, ScalarType type) {
  if (domain.isAny) return "inside &= true";
  if (domain.low == domain.high) return "inside &= " + equalsCode(x, domain.low, type);
  if (domain.values.empty() && domain.low == -domain.high && !isWide(type))
    return text("inside = rt::stillSmall(inside, {0}, {1})", x, literal(domain.high, type));
  if (domain.values.empty())
    return text("inside = rt::stillWithin(inside, {0}, {1}, {2})", x, literal(domain.low, type),
                literal(domain.high, type));
  return "inside &= " +
         llvm::join(llvm::map_range(domain.values, [&](double value) { return equalsCode(x, value, type); }),
                    " | ");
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

std::string codeOf(const Region& region, const Model& model, const std::string& symbol, bool isSteered,
                   double strayShare) {
  model.check(region);
  const ModelCode code = model.code(region);
  const auto exactWarps = static_cast<std::uint32_t>(model.exactWarps * UINT32_MAX);
  const ExclusionCode excluded = exclusionCode(region, model.exclusions);
  std::string exclusions = excluded.tables;
  for (const std::string& test : excluded.tests) exclusions += text("  inside &= !{0};\n", test);
  if (strayShare > 0)
    exclusions += text("  inside &= !rt::isStray({0:x8}u, {1});\n",
                       static_cast<std::uint32_t>(std::min(strayShare, 1.0) * UINT32_MAX),
                       region.inputs.empty() ? "0" : "static_cast<float>(in0)");
  json::Object values = callValues(region, model);
  for (const auto& [input, guard] : code.guards)
    (*(*values.getArray("inputs"))[input].getAsObject())["guard"] = guard;
  return renderTemplate(
      "model", with(std::move(values),
                    {{"name", commentText(region.name)},
                     {"label", model.label()},
                     {"samples", std::to_string(model.heldOutSamples)},
                     {"symbol", symbol},
                     {"isSteered", isSteered},
                     {"constants", code.constants},
                     {"mix", model.exactWarps > 0
                                 ? text("  if (rt::isExactWarp({0:x8}u)) return Result();\n", exactWarps)
                                 : ""},
                     {"setup", code.setup},
                     {"exclusions", exclusions},
                     {"body", code.body},
                     {"steering", isSteered ? "  trusted &= isWanted;\n" : ""}}));
}

} // namespace

json::Object callValues(const Region& region, const Model& model) {
  json::Array inputs, outputs;
  std::vector<std::string> parameters, arguments;
  for (const auto& [index, input, domain] : llvm::enumerate(region.inputs, model.domain)) {
    const std::string value = inputCode(index, input.type);
    parameters.push_back(
        text("{0} {1}", traitsOf(input.type).carrier, arguments.emplace_back(text("in{0}", index))));
    inputs.push_back(json::Object{{"index", std::to_string(index)},
                                  {"value", value},
                                  {"domain", commentText(describeDomain(domain))},
                                  {"guard", guardCode(domain, value, input.type)}});
  }
  std::string results = "{trusted";
  for (const auto& [index, output] : llvm::enumerate(region.outputs)) {
    const std::string error = describeError(output.metric, model.heldOutError(index, output.metric));
    results += ", " + resultCode(index, output.type);
    if (const auto base = model.baseOf(index))
      results += text(" + static_cast<{0}>(in{1})", traitsOf(output.type).carrier, *base);
    outputs.push_back(json::Object{
        {"index", std::to_string(index)},
        {"type", std::string(traitsOf(output.type).carrier)},
        {"description", commentText(text("{0}, {1} error {2}", output.name, nameOf(output.metric), error))}});
  }
  return json::Object{{"parameters", llvm::join(parameters, ", ")},
                      {"arguments", llvm::join(arguments, ", ")},
                      {"results", results + "}"},
                      {"inputs", std::move(inputs)},
                      {"outputs", std::move(outputs)}};
}

std::string modelCode(const Region& region, const Model& model, const std::string& symbol,
                      double strayShare) {
  return codeOf(region, model, symbol, /*isSteered=*/false, strayShare);
}

std::string steerableModelCode(const Region& region, const Model& model, const std::string& symbol) {
  return codeOf(region, model, symbol, /*isSteered=*/true, /*strayShare=*/0);
}

} // namespace approxcc
