#include "rewrite/matrix_code.h"

#include "ir/contraction.h"
#include "rewrite/launcher.h"
#include "samples/matrix_key.h"
#include "support/text_template.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <limits>

namespace approxcc {
namespace {

using llvm::json::Array;
using llvm::json::Object;

std::string indented(llvm::StringRef body) {
  std::vector<std::string> lines;
  for (const llvm::StringRef line : llvm::split(body, '\n')) lines.push_back("    " + line.str());
  return llvm::join(lines, "\n");
}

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
      slices.push_back(Object{{"result", result}, {"name", name}, {"side", side}, {"body", indented(body)}});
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

Object planValues(const Region& region, const MatrixPlan& plan) {
  constexpr std::array<const char*, matrix::kPrecisions> kEnumerators = {"Split", "Tf32", "Fp16", "Bf16"};
  const MatrixTile& tile = kMatrixTiles[plan.setting.tile];
  const Metric metric = region.outputs.front().metric;
  Array checked;
  for (const CheckedLaunch& launch : plan.checked)
    checked.push_back(
        Object{{"launch", "{{{" + literals(launch.shape) + "}}, {" + literals(launch.bytes) + "}}"}});
  return Object{{"setting", nameOf(plan.setting)},
                {"error", text("{0} {1}", nameOf(metric), describeError(metric, plan.heldOutError))},
                {"precision", kEnumerators[static_cast<std::size_t>(plan.setting.precision)]},
                {"tile", literals({tile.rows, tile.columns, tile.depth, tile.warpRows, tile.warpColumns})},
                {"checked", std::move(checked)}};
}

std::string problemCode(const Region& region, const MatrixPlan* plan, const std::string& symbol) {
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

  Object values = plan ? planValues(region, *plan) : Object();
  for (auto& [key, value] : Object{
           {"symbol", symbol},
           {"region", region.name},
           {"roles", contraction.roles},
           {"isPlanned", plan != nullptr},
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
           {"finish", indented(contraction.finish)},
           {"extents", indented(contraction.extents)},
           {"output", contraction.outputArray},
           {"arrays", text("{{{0}, {1}, {2}}", pointer(contraction.outputArray),
                           pointer(contraction.left.array), pointer(contraction.right.array))},
           {"shapeValues", shapeValues},
           {"shapeSize", 6 + contraction.shapeValues.size()},
           {"subject", text("{{\"{0}\", 0x{1}ull, {2:E17}}", region.name, matrixKey(region), region.floor)}})
    values[key] = std::move(value);
  return renderTemplate("matrix", std::move(values));
}

} // namespace

std::optional<KernelEdits> matrixKernel(const TranslationUnit& unit, const Kernel& kernel,
                                        const std::vector<Plan>& plans) {
  std::string problems, attempts;
  for (const std::size_t number : kernel.regions) {
    const Region& region = unit.regions[number];
    if (region.kind != RegionKind::Matrix || std::holds_alternative<KeepExact>(plans[number])) continue;
    const std::string symbol = text("approxcc_{0}_{1}", kernel.symbol, region.fingerprint);
    const std::string& test = region.site.instantiationTest;
    problems += problemCode(region, std::get_if<MatrixPlan>(&plans[number]), symbol);
    attempts += text("if ({0}::approxcc::matrix::attempt<{1}::approxcc_problem>(approxcc_launch, "
                     "approxcc_original{2})) return;\n",
                     test.empty() ? "" : test + " &&\n    ", symbol, afterComma(argumentList(kernel)));
  }
  if (problems.empty()) return std::nullopt;
  return extendKernel(kernel, problems, attempts);
}

} // namespace approxcc
