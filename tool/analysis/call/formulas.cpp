#include "analysis/call/formulas.h"

#include <llvm/ADT/StringSwitch.h>

#include <numbers>

namespace approxcc {
namespace {

using namespace formula;

/// A longer one is too dear for a guard.
constexpr std::size_t kMaxSteps = 32;

Formula made(Operation operation, NumberType type, const std::vector<Formula>& operands) {
  if (operation == kEnd) return {};
  Formula result = Formula::of(operation, type == kBool || (type.isReal && type.bits == 32), operands);
  const auto isInput = [](const Formula::Step& step) { return step.operation == kInput; };
  if (result.isEmpty() || result.steps.size() > kMaxSteps || !result.isWhole(kMaxSources)) return {};
  if (llvm::any_of(result.steps, isInput)) return result;
  const double value = evaluate(result.words().data(), [](unsigned) { return 0.0; });
  return std::isfinite(value) ? Formula::constant(value) : Formula();
}

} // namespace

Formula formulaOf(const Scalar& value) {
  Formula addend = Formula::constant(static_cast<double>(value.addend));
  if (value.isConstant) return addend;
  if (!value.term) return {};
  return value.addend == 0 ? value.term->formula : made(kAdd, value.type, {value.term->formula, addend});
}

Formula binaryFormula(std::string_view op, const Formula& left, const Formula& right, NumberType type) {
  if (op == ">") return made(kLess, type, {right, left});
  if (op == ">=") return made(kLessOrEqual, type, {right, left});
  if (op == "!=") return made(kNot, kBool, {made(kEqual, type, {left, right})});
  if (op == "/" && !type.isReal) return made(kTruncate, type, {made(kDivide, type, {left, right})});
  if (op == "%")
    return made(kSubtract, type,
                {left, made(kMultiply, type, {binaryFormula("/", left, right, type), right})});
  // An unsigned difference may wrap round.
  if (op == "-" && !type.isReal && !type.isSigned) return {};
  return made(llvm::StringSwitch<Operation>(op)
                  .Case("+", kAdd)
                  .Case("-", kSubtract)
                  .Case("*", kMultiply)
                  .Case("/", kDivide)
                  .Case("<", kLess)
                  .Case("<=", kLessOrEqual)
                  .Case("==", kEqual)
                  .Case("&", kBitAnd)
                  .Case("&&", kMin)
                  .Case("||", kMax)
                  .Default(kEnd),
              type, {left, right});
}

Formula unaryFormula(std::string_view op, const Formula& operand, NumberType type) {
  return made(op == "!" ? kNot : op == "-" && type.isSigned ? kNegate : kEnd, type, {operand});
}

Formula callFormula(llvm::StringRef function, const std::vector<Scalar>& arguments, NumberType result) {
  function.consume_front("__builtin_");
  function.consume_front("__");
  function.consume_back("f");
  std::vector<Formula> operands;
  llvm::transform(arguments, std::back_inserter(operands), formulaOf);
  if (function == "log" && operands.size() == 1)
    return made(kMultiply, result, {made(kLog2, result, operands), Formula::constant(std::numbers::ln2)});
  const Operation operation = llvm::StringSwitch<Operation>(function)
                                  .Cases({"abs", "fabs"}, kAbs)
                                  .Cases({"min", "fmin"}, kMin)
                                  .Cases({"max", "fmax"}, kMax)
                                  .Case("sqrt", kSqrt)
                                  .Case("log2", kLog2)
                                  .Case("floor", kFloor)
                                  .Case("trunc", kTruncate)
                                  .Default(kEnd);
  return Word{operation}.operands() == operands.size() ? made(operation, result, operands) : Formula();
}

Formula convertedFormula(const Formula& value, NumberType from, NumberType to) {
  if (to == kBool) return binaryFormula("!=", value, Formula::constant(0), from);
  if (to.isReal) return to.bits == 32 && from != kBool ? made(kSame, to, {value}) : value;
  if (to.bits < 32 && (from.isReal || to.bits < from.bits)) return {};
  return from.isReal ? made(kTruncate, from, {value}) : value;
}

Formula choiceFormula(const Scalar& condition, const Scalar& whenTrue, const Scalar& whenFalse) {
  return made(kSelect, whenTrue.type, {formulaOf(condition), formulaOf(whenTrue), formulaOf(whenFalse)});
}

} // namespace approxcc
