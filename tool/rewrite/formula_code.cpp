#include "rewrite/formula_code.h"

#include "ir/scalar.h"
#include "technique/model.h"

namespace approxcc {
namespace {

using namespace formula;

class Printer {
public:
  Printer(const Region& region, std::string& tables) : region(region), tables(tables) {}

  std::string printAs(const Formula& formula, ScalarType type) {
    const Formula::Step& last = formula.steps.back();
    if (last.operation == kConstant && type != ScalarType::Bool) {
      const bool overflows = !isWide(type) && std::abs(last.number) > traitsOf(type).largest;
      if (overflows) return last.number < 0 ? "(-HUGE_VALF)" : "HUGE_VALF";
      return last.number < 0 ? "(" + literal(last.number, type) + ")" : literal(last.number, type);
    }
    const auto [code, own] = print(formula);
    return own == type ? code : text("static_cast<{0}>({1})", traitsOf(type).carrier, code);
  }

private:
  struct Expression {
    std::string code;
    /// Bool, Float or Double.
    ScalarType type;
  };

  static bool isCondition(const Formula& formula) {
    const Operation operation = formula.steps.back().operation;
    if (operation == kMin || operation == kMax) return llvm::all_of(formula.operands(), isCondition);
    return operation != kInput && operation != kConstant && traitsOf(operation).isCondition;
  }

  Expression print(const Formula& formula) {
    const Formula::Step& last = formula.steps.back();
    if (last.operation == kConstant) return {literal(last.number, ScalarType::Double), ScalarType::Double};
    if (last.operation == kInput) {
      const auto index = static_cast<std::size_t>(last.number);
      return {inputCode(index, region.inputs[index].type), workingType(region.inputs[index].type)};
    }
    const std::vector<Formula> operands = formula.operands();
    const bool isLogic = isCondition(formula) && llvm::all_of(operands, isCondition);
    if (isLogic && last.operation == kNot) return {"!" + print(operands[0]).code, ScalarType::Bool};
    if (isLogic && (last.operation == kMin || last.operation == kMax)) {
      const std::string first = print(operands[0]).code;
      return {text("({0} {1} {2})", first, last.operation == kMin ? "&&" : "||", print(operands[1]).code),
              ScalarType::Bool};
    }
    const ScalarType type = last.isNarrow ? ScalarType::Float : ScalarType::Double;
    std::vector<std::string> parts;
    parts.reserve(operands.size());
    for (const Formula& operand : operands) parts.push_back(printAs(operand, type));
    if (last.operation == kIsAbsent) return {lookUp(last.bits, parts[0]), ScalarType::Bool};
    const OperationTraits& traits = traitsOf(last.operation);
    return {filledIn(traits.code, parts), traits.isCondition ? ScalarType::Bool : type};
  }

  std::string lookUp(const std::vector<unsigned>& bits, const std::string& index) {
    const std::string name = text("sampled{0}", tableCount++);
    tables += text("  static const unsigned {0}[] = {{", name);
    for (const unsigned word : bits) tables += text("{0:x8}, ", word);
    tables += "0};\n";
    return text("::approxcc::formula::isAbsent({0}, {1}, {2})", name, bits.size(), index);
  }

  const Region& region;
  std::string& tables;
  unsigned tableCount = 0;
};

} // namespace

ExclusionCode exclusionCode(const Region& region, std::span<const Formula> exclusions) {
  ExclusionCode code;
  Printer printer(region, code.tables);
  for (const Formula& exclusion : exclusions)
    code.tests.push_back(printer.printAs(exclusion, ScalarType::Bool));
  return code;
}

} // namespace approxcc
