#include "technique/matrix/tiled.h"

#include "ir/contraction.h"
#include "ir/wording.h"
#include "support/error.h"
#include "support/text_template.h"
#include "technique/matrix/reports.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <limits>

namespace approxcc {
namespace {

using llvm::json::Array;
using llvm::json::Object;

std::string asBody(llvm::StringRef code) { return "    " + llvm::join(llvm::split(code, '\n'), "\n    "); }

std::string literals(const std::vector<std::int64_t>& integers) {
  const auto literal = [](std::int64_t integer) {
    return integer == std::numeric_limits<std::int64_t>::min() ? text("{0} - 1", integer + 1)
                                                               : std::to_string(integer);
  };
  return llvm::join(llvm::to_vector(llvm::map_range(integers, literal)), ", ");
}

std::string operandType(const ContractionOperand& operand) {
  return text("::approxcc::matrix::Operand<{0}, ::approxcc::matrix::Order::{1}, {2}, {3}, {4}>", operand.type,
              operand.isAlongTerms ? "AlongTerms" : "AlongLines", operand.isStrided, operand.isArithmetic,
              !operand.takes.empty());
}

Array slicesOf(const Contraction& contraction) {
  Array slices;
  const auto add = [&](const std::string& result, const char* name, const char* side,
                       const std::string& body) {
    if (!body.empty())
      slices.push_back(Object{{"result", result}, {"name", name}, {"side", side}, {"body", asBody(body)}});
  };
  add("bool", "reaches", "Both", contraction.mask);
  for (const auto& [side, operand] :
       {std::pair("Left", &contraction.left), std::pair("Right", &contraction.right)}) {
    add("bool", "reaches", side, operand->reaches);
    add("::approxcc::matrix::Terms", "terms", side, operand->terms);
    add("bool", "takes", side, operand->takes);
    add(operand->type, "operand", side, operand->value);
  }
  return slices;
}

Object planValues(const Region& region, const TiledProduct& plan) {
  const MatrixTile& tile = kMatrixTiles[plan.setting->tile];

  const auto [judge, share] = cancellationFor(region, plan.setting->precision, plan.error);
  Array checked;
  for (const CheckedLaunch& launch : plan.checked)
    checked.push_back(
        Object{{"launch", "{{{" + literals(launch.shape) + "}}, {" + literals(launch.bytes) + "}}"}});
  return Object{{"setting", plan.label()},
                {"error", describeErrors(plan, region)},
                {"precision", traitsOf(plan.setting->precision).enumerator},
                {"tile", literals({tile.rows, tile.columns, tile.depth, tile.warpRows, tile.warpColumns})},
                {"cancellation", text("{{::approxcc::matrix::Judge::{0}, {1:E2}f}",
                                      judge == matrix::Judge::Median ? "Median" : "RootMeanSquare", share)},
                {"checked", std::move(checked)}};
}

std::string subjectOf(const Region& region) {
  const each::Step step = stepOf(region.outputs.front().type, {});
  return text("{{\"{0}\", 0x{1}ull, {2}, {3:E17}, {{{4:E17}, {5:E17}}}", region.name, matrixKey(region),
              region.floor.has_value(), region.floor.value_or(0), step.relative, step.absolute);
}

} // namespace

KernelApproximation::Code TiledProduct::code(const Region& region, const std::string& symbol) const {
  const Contraction& contraction = *region.contraction;
  Array parameters;
  std::vector<std::string> types;
  std::string arguments, shapeValues;
  for (const auto& [type, name] : contraction.parameters) {
    parameters.push_back(Object{{"declaration", text("{0} {1}", type, name)}});
    types.push_back(type);
    arguments += ", approxcc_with." + name;
  }
  for (const std::string& value : contraction.shapeValues) shapeValues += ", " + value;
  const auto pointer = [](const std::string& array) { return array.empty() ? "nullptr" : array; };

  Object values = with(setting ? planValues(region, *this) : Object(),
                       {{"symbol", symbol},
                        {"region", region.name},
                        {"roles", contraction.roles},
                        {"isPlanned", setting.has_value()},
                        {"isStated", contraction.isStated},
                        {"stated", text("{0}", contraction.isStated)},
                        {"readsOutput", text("{0}", contraction.readsOutput)},
                        {"parameters", std::move(parameters)},
                        {"types", llvm::join(types, ", ")},
                        {"arguments", arguments},
                        {"sum", contraction.sumType},
                        {"stored", contraction.storedType},
                        {"left", operandType(contraction.left)},
                        {"right", operandType(contraction.right)},
                        {"masked", text("{0}", !contraction.mask.empty())},
                        {"slices", slicesOf(contraction)},
                        {"finish", asBody(contraction.finish)},
                        {"extents", asBody(contraction.extents)},
                        {"output", contraction.outputArray},
                        {"arrays", text("{{{0}, {1}, {2}}", pointer(contraction.outputArray),
                                        pointer(contraction.left.array), pointer(contraction.right.array))},
                        {"shapeValues", shapeValues},
                        {"shapeSize", 6 + contraction.shapeValues.size()},
                        {"subject", subjectOf(region)}});
  return {renderTemplate("matrix", std::move(values)),
          text("::approxcc::matrix::attempt<{0}::approxcc_problem>", symbol)};
}

} // namespace approxcc
