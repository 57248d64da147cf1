#include "technique/matrix/tiled.h"

#include "ir/contraction.h"
#include "ir/wording.h"
#include "support/error.h"
#include "support/text_template.h"
#include "technique/matrix/launch_code.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace approxcc {
namespace {

using llvm::json::Array;
using llvm::json::Object;

std::string asBody(llvm::StringRef code) { return "    " + llvm::join(llvm::split(code, '\n'), "\n    "); }

std::string operandType(const ContractionOperand& operand) {
  return text("::approxcc::matrix::Operand<{0}, ::approxcc::matrix::Order::{1}, {2}, {3}, {4}{5}>",
              operand.type, operand.isAlongTerms ? "AlongTerms" : "AlongLines", operand.isStrided,
              operand.isArithmetic, !operand.takes.empty(),
              !operand.takes.empty() && operand.isBounded ? ", true" : "");
}

std::string slicesOf(const Contraction& contraction) {
  Array slices;
  const auto add = [&](const std::string& result, const char* name, const char* side,
                       const std::string& body) {
    if (!body.empty())
      slices.push_back(Object{{"result", result}, {"name", name}, {"side", side}, {"body", asBody(body)}});
  };
  add("bool", "reaches", "Both", contraction.mask);
  add(contraction.sumType, "offset", "Both", contraction.offset);
  for (const auto& [side, operand] :
       {std::pair("Left", &contraction.left), std::pair("Right", &contraction.right)}) {
    add("bool", "reaches", side, operand->reaches);
    add("::approxcc::matrix::Terms", "terms", side, operand->terms);
    add("bool", "takes", side, operand->takes);
    add(operand->type, "operand", side, operand->value);
  }
  const bool isPaired = contraction.summation == Summation::Pairs;
  const std::string code = renderTemplate(
      "matrix_slices", Object{{"slices", std::move(slices)},
                              {"total", isPaired ? text("::approxcc::matrix::Pair<{0}>", contraction.sumType)
                                                 : contraction.sumType},
                              {"stored", contraction.storedType},
                              {"finish", asBody(contraction.finish)}});
  return llvm::StringRef(code).rtrim().str();
}

} // namespace

KernelApproximation::Code TiledProduct::code(const Region& region, const std::string& symbol) const {
  const Contraction& contraction = *region.contraction;
  Array parameters;
  std::vector<std::string> types;
  for (const auto& [type, name] : contraction.parameters) {
    parameters.push_back(Object{{"declaration", text("{0} {1}", type, name)}});
    types.push_back(type);
  }
  const auto pointer = [](const std::string& array) { return array.empty() ? "nullptr" : array; };

  const bool isPaired = contraction.summation == Summation::Pairs;
  Object values =
      with(setting ? Object{{"setting", label()}, {"error", describeErrors(*this, region)}} : Object(),
           {{"symbol", symbol},
            {"region", region.name},
            {"roles", contraction.roles},
            {"parameters", std::move(parameters)},
            {"types", llvm::join(types, ", ")},
            {"sum", contraction.sumType},
            {"isStated", contraction.isStated},
            {"isGuarded", checksNewShapes},
            {"stored", contraction.storedType},
            {"left", operandType(contraction.left)},
            {"right", operandType(contraction.right)},
            {"masked", text("{0}", !contraction.mask.empty())},
            {"slices", slicesOf(contraction)},
            {"extents", asBody(contraction.extents)},
            {"arrays", text("{{{0}, {1}, {2}}", pointer(contraction.outputArray),
                            pointer(contraction.left.array), pointer(contraction.right.array))},
            {"launch", launchMembers(region, *this)}});
  if (contraction.summation != Summation::Products) values["summation"] = isPaired ? "Pairs" : "Distances";
  return {renderTemplate("matrix", std::move(values)),
          text("::approxcc::matrix::attempt<{0}::approxcc_problem>", symbol)};
}

} // namespace approxcc
