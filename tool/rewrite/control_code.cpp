#include "rewrite/control_code.h"

#include "rewrite/loadable_model.h"
#include "rewrite/model_code.h"
#include "rewrite/model_expressions.h"
#include "rewrite/symbol.h"
#include "support/error.h"
#include "support/text_template.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <set>

namespace approxcc {
namespace {

using llvm::json::Array;
using llvm::json::Object;

std::string stringLiteral(llvm::StringRef words) {
  std::string code = "\"";
  for (const unsigned char letter : words) {
    const bool isPlain = llvm::isPrint(letter) && letter != '"' && letter != '\\' && letter != '?';
    code += isPlain ? std::string(1, letter) : text("\\{0}{1}{2}", letter >> 6, letter >> 3 & 7, letter & 7);
  }
  return code + '"';
}

/// A tuned model may be over the pragma's budget. It is then held to its own error, with a fit's margin.
double auditedBudget(const Region& region, const Candidate& candidate, std::size_t output) {
  const Metric metric = region.outputs[output].metric;
  const double error = heldOutError(candidate, output, metric);
  if (error <= region.budget || !std::isfinite(error)) return region.budget;
  return error / traitsOf(metric).margin;
}

Array wordLines(llvm::ArrayRef<unsigned> words) {
  constexpr std::size_t kPerLine = 8;
  Array lines;
  for (std::size_t i = 0; i < words.size(); i += kPerLine) {
    const auto line = llvm::map_range(words.drop_front(i).take_front(kPerLine),
                                      [](unsigned word) { return text("{0:x8},", word); });
    lines.push_back(Object{{"line", llvm::join(line, " ")}});
  }
  return lines;
}

Object description(const ControlledModel& controlled) {
  const Region& region = *controlled.region;
  const LoadableModel model = loadableModel(region, controlled.candidate);
  std::vector<std::string> outputs;
  for (const auto& [index, output] : llvm::enumerate(region.outputs))
    outputs.push_back(text("{{{0}, \"{1}\", {2}, {{}}", stringLiteral(output.name), nameOf(output.metric),
                           literal(auditedBudget(region, controlled.candidate, index), ScalarType::Double)));
  const auto inputs =
      llvm::map_range(region.inputs, [](const Input& input) { return stringLiteral(input.name); });
  const auto strings = [](std::initializer_list<std::string> all) {
    return llvm::join(llvm::map_range(all, stringLiteral), ", ");
  };
  const control::ModelFile& file = model.file;
  return Object{{"symbol", symbolOf(region)},
                {"names", strings({region.name, region.qualifiedName, region.signature, region.fingerprint})},
                // With its type, or two strings would be taken for the ends of one.
                {"inputs", "::std::initializer_list<::std::string>{" + llvm::join(inputs, ", ") + "}"},
                {"outputs", "{" + llvm::join(outputs, ", ") + "}"},
                {"offsets", text("{0}, {1}", model.boundsWord, model.listsWord)},
                {"heading", strings({file.region, file.network, file.code, file.shape})},
                {"words", wordLines(file.words)}};
}

} // namespace

std::string controlledModelCode(const Region& region, const Candidate& candidate, const std::string& symbol) {
  std::string types;
  std::vector<std::string> parameters;
  std::vector<std::string> arguments;
  for (const auto& [index, input] : llvm::enumerate(region.inputs)) {
    types += ", " + carrierType(input.type);
    arguments.push_back(text("in{0}", index));
    parameters.push_back(carrierType(input.type) + " " + arguments.back());
  }
  Array outputs;
  for (std::size_t index = 0; index < region.outputs.size(); ++index)
    outputs.push_back(Object{{"index", std::to_string(index)}});
  return renderTemplate("controlled_model",
                        Object{{"symbol", symbol},
                               {"builtIn", steerableModelCode(region, candidate, "built_in")},
                               {"loaded", loadableModel(region, candidate).code},
                               {"partial", inPartialWarp(region, candidate)},
                               {"signature", std::to_string(region.outputs.size()) + types},
                               {"floor", literal(region.floor, ScalarType::Double)},
                               {"parameters", llvm::join(parameters, ", ")},
                               {"arguments", llvm::join(arguments, ", ")},
                               {"outputs", std::move(outputs)}});
}

std::vector<ControlledModel> controlledModels(const TranslationUnit& unit, const std::vector<Plan>& plans) {
  std::vector<ControlledModel> models;
  for (const auto& [region, plan] : llvm::zip_equal(unit.regions, plans))
    if (const auto* network = std::get_if<NetworkPlan>(&plan); network && network->isControlled)
      models.push_back({&region, network->candidate});
  return models;
}

std::string controlPrelude(const std::vector<ControlledModel>& models, bool isHost,
                           const std::vector<std::string>& macros) {
  std::set<std::string> symbols;
  Array descriptions;
  for (const ControlledModel& model : models)
    if (symbols.insert(symbolOf(*model.region)).second) descriptions.push_back(description(model));
  Array hidden;
  for (const std::string& macro : macros) hidden.push_back(Object{{"name", macro}});
  return renderTemplate("control_prelude",
                        Object{{"hiddenMacros", std::move(hidden)},
                               {"isHost", isHost},
                               {"header", isHost ? "control_host.h" : "protocol/model_layout.h"},
                               {"models", std::move(descriptions)}});
}

std::string modelFileText(const Region& region, const Candidate& candidate) {
  return control::printModelFile(loadableModel(region, candidate).file);
}

bool haveSameShape(const Region& region, const Candidate& one, const Candidate& other) {
  return loadableModel(region, one).file.shape == loadableModel(region, other).file.shape;
}

} // namespace approxcc
