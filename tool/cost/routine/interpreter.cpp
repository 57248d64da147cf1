#include "cost/routine/interpreter.h"

#include <llvm/ADT/SmallVector.h>

#include <cmath>
#include <limits>

namespace approxcc::math {
namespace {

constexpr double kLeastNormal = std::numeric_limits<float>::min(),
                 kLargest = std::numeric_limits<float>::max();
/// A result beyond these is near enough to float's ends for some other call to pass them.
constexpr double kNearlyTiny = 0x1p-100, kNearlyHuge = 0x1p100;
/// Turns and calls, after which a call is given up.
constexpr std::int64_t kMostWork = 1 << 21;

double flushed(double x) { return std::abs(x) < kLeastNormal ? std::copysign(0.0, x) : x; }

float lostBy(double wide, double narrow) {
  return wide == narrow ? 0 : static_cast<float>(std::clamp(std::abs(wide - narrow), 0x1p-149, kLargest));
}

double slopeOf(const Function& function, Operands x, std::size_t operand, double y) {
  if (function.name.size() == 1) switch (function.name.front()) {
    case '+': return 1;
    case '-': return operand == 0 && function.arity == 2 ? 1 : -1;
    case '*': return x[1 - operand];
    default: return operand == 0 ? 1 / x[1] : -y / x[1];
    }
  if (function.role == Role::Jumps) return 0;
  const double start = x[operand], step = std::max(0x1p-26 * std::abs(start), 0x1p-200);
  for (const double move : {step, -step}) {
    x[operand] = start + move;
    if (const double slope = (function.exact(x) - y) / move; std::isfinite(slope)) return slope;
  }
  return 0;
}

/// As the GPU converts it: to the nearest end of 32 or 64 bits.
std::int64_t truncated(double x, Type type) {
  if (type == Type::Bool || std::isnan(x)) return type == Type::Bool && x != 0 ? 1 : 0;
  if (type == Type::ULong) return static_cast<std::uint64_t>(std::clamp(x, 0.0, 0x1.fffffffffffffp63));
  const auto [low, high] = type == Type::Long   ? std::pair(-0x1p63, 0x1.fffffffffffffp62)
                           : type == Type::UInt ? std::pair(0.0, 0x1p32 - 1)
                                                : std::pair(-0x1p31, 0x1p31 - 1);
  return routine::wrapped(static_cast<std::int64_t>(std::clamp(x, low, high)), type);
}

bool compare(Code code, double a, double b) {
  switch (code) {
  case Code::Less: return a < b;
  case Code::LessOrEqual: return a <= b;
  case Code::Greater: return a > b;
  case Code::GreaterOrEqual: return a >= b;
  default: return (a == b) == (code == Code::Equal);
  }
}

} // namespace

Interpreter::Interpreter(const Steps& steps, std::size_t outputs, std::size_t sites, std::int64_t mostTurns)
    : tally{.findings = {std::vector<double>(sites), std::vector<char>(sites)},
            .failures = std::vector<double>(sites)},
      steps(steps), mostTurns(mostTurns), cells(steps.cells), outputs(outputs), isConverted(steps.cells) {
  for (const Step& table : steps.tables)
    for (std::size_t i = 0; i < table.size; ++i) cells[table.cell + i] = evaluate(table.children[i]);
}

bool Interpreter::run(Row call) {
  inputs = call;
  tape.clear();
  turns = work = 0;
  isTrusted = true;
  execute(steps.root);
  if (isTrusted) tally.turns = std::max(tally.turns, turns);
  return isTrusted;
}

Tape::Spread Interpreter::spread(std::size_t index, double weight) {
  return tape.sweep(outputs[index].entry, weight, tally.findings);
}

void Interpreter::charge(const Step& step) {
  tally.slots += step.cost.slots;
  if (!visits.empty()) ++visits[step.number];
}

void Interpreter::set(std::size_t cell, const Value& value) {
  cells[cell] = value;
  isConverted[cell] = 0;
}

std::size_t Interpreter::cellOf(const Step& access) {
  if (access.kind == Kind::Variable) return access.cell;
  const auto index = static_cast<std::uint64_t>(evaluate(access.children[0]).whole);
  isTrusted &= index < access.size;
  return access.cell + (index < access.size ? index : 0);
}

Interpreter::Flow Interpreter::execute(const Step& step) {
  charge(step);
  switch (step.kind) {
  case Kind::Declare: set(step.cell, step.children.empty() ? Value() : evaluate(step.children[0])); break;
  case Kind::Array: std::fill_n(&cells[step.cell], step.size, Value()); break;
  case Kind::Assign: {
    const Value value = evaluate(step.children[1]);
    set(cellOf(step.children[0]), value);
    break;
  }
  case Kind::Output: outputs[step.node->whole] = evaluate(step.children[0]); break;
  case Kind::If: return execute(step.children[evaluate(step.children[0]).whole != 0 ? 1 : 2]);
  case Kind::Loop: return executeLoop(step);
  case Kind::Break: return Flow::Break;
  case Kind::Continue: return Flow::Continue;
  case Kind::Return:
    if (!step.children.empty()) returned = evaluate(step.children[0]);
    return Flow::Return;
  default:
    for (const Step& child : step.children)
      if (const Flow flow = execute(child); flow != Flow::Next)
        return step.kind == Kind::Scope ? Flow::Next : flow;
  }
  return Flow::Next;
}

Interpreter::Flow Interpreter::executeLoop(const Step& loop) {
  for (execute(loop.children[routine::kSetup]); evaluate(loop.children[routine::kCondition]).whole != 0;
       execute(loop.children[routine::kStep])) {
    isTrusted &= ++work < kMostWork && (!loop.spendsTurns || ++turns <= mostTurns);
    if (!isTrusted) break;
    const Flow flow = execute(loop.children[routine::kBody]);
    if (flow == Flow::Return) return flow;
    if (flow == Flow::Break) break;
  }
  return Flow::Next;
}

Interpreter::Value Interpreter::evaluate(const Step& step) {
  const Node& node = *step.node;
  if (step.kind == Kind::Convert) return convert(step);
  charge(step);
  switch (step.kind) {
  case Kind::Variable:
  case Kind::Element: return cells[cellOf(step)];
  case Kind::Literal:
    return {node.real, node.whole, Tape::kExact,
            node.children.empty() ? 0 : lostBy(node.children[0].real, node.real)};
  case Kind::Input:
    return {inputs[node.whole], isReal(node.type) ? 0 : truncated(inputs[node.whole], node.type)};
  case Kind::Choice: return evaluate(step.children[evaluate(step.children[0]).whole != 0 ? 1 : 2]);
  case Kind::Invoke: return invoke(step);
  default: return step.function ? evaluateReal(step) : evaluateWhole(step);
  }
}

Interpreter::Value Interpreter::invoke(const Step& step) {
  isTrusted &= ++work < kMostWork;
  if (!isTrusted) return {};
  const Step& function = steps.functions[step.cell];
  // An argument may call the same function.
  llvm::SmallVector<Value, 8> arguments;
  for (const Step& argument : step.children) arguments.push_back(evaluate(argument));
  for (std::size_t i = 0; i < arguments.size(); ++i) set(function.children[i].cell, arguments[i]);
  returned = {};
  execute(function.children.back());
  return returned;
}

Interpreter::Value Interpreter::convert(const Step& step) {
  const Step& operand = step.children[0];
  const Type from = operand.node->type, to = step.node->type;
  if (operand.kind != Kind::Variable || std::exchange(isConverted[operand.cell], 1) == 0) charge(step);
  Value value = evaluate(operand);
  if (!isReal(to))
    return {.whole = isReal(from) ? truncated(value.real, to) : routine::wrapped(value.whole, to)};
  if (!isReal(from))
    value.real = from == Type::ULong ? static_cast<double>(static_cast<std::uint64_t>(value.whole))
                                     : static_cast<double>(value.whole);
  if (to == Type::Double) return value;
  const double narrow = static_cast<float>(value.real);
  return {narrow, 0, value.entry, value.lost + lostBy(value.real, narrow)};
}

Interpreter::Value Interpreter::evaluateWhole(const Step& step) {
  const Value a = evaluate(step.children[0]);
  const bool isLogic = step.code == Code::Both || step.code == Code::Either;
  if (isLogic && (a.whole != 0) == (step.code == Code::Either)) return a;
  const Value b = step.children.size() > 1 ? evaluate(step.children[1]) : Value();
  if (isLogic) return b;
  const Type type = step.children[0].node->type;
  if (isReal(type)) return {.whole = compare(step.code, a.real, b.real) ? 1 : 0};
  return {.whole = routine::wrapped(applyToWhole(step.code, type, a.whole, b.whole), step.node->type)};
}

Interpreter::Value Interpreter::evaluateReal(const Step& step) {
  const Node& node = *step.node;
  const Function& function = *step.function;
  const bool isQuick = node.mode == Mode::Quick, isChanged = node.mode != Mode::AsWritten;
  std::array<Value, 3> given;
  Operands x = {};
  for (std::size_t i = 0; i < function.arity; ++i) {
    given[i] = evaluate(step.children[i]);
    x[i] = isQuick ? flushed(given[i].real) : given[i].real;
  }
  // The quick one goes through a logarithm.
  const bool isUndefined = isQuick && function.name == "pow" && (x[0] < 0 || (x[0] == 0 && x[1] == 0));
  const double y = isUndefined ? NAN : function.exact(x);
  const double rounded = node.type == Type::Float ? static_cast<float>(y) : y;
  Value result{isQuick ? flushed(rounded) : rounded};
  const double size = std::abs(result.real);

  Tape::Entry entry{.site = isChanged ? node.site : -1};
  bool isNeeded = isChanged;
  for (std::size_t i = 0; i < function.arity; ++i) {
    if (given[i].entry == Tape::kExact && given[i].lost == 0) continue;
    entry.operands[i] = given[i].entry;
    entry.slopes[i] = slopeOf(function, x, i, y);
    if (given[i].lost != 0) entry.rounding += std::abs(entry.slopes[i]) * given[i].lost;
    if (function.name == "+" || function.name == "-") tape.noteSum(given[i].entry);
    isNeeded |= given[i].entry != Tape::kExact;
  }
  if (!isChanged) result.lost = static_cast<float>(std::min(entry.rounding, kLargest));
  if (!isChanged && node.type == Type::Float && function.role == Role::Rounds && std::isfinite(size))
    entry.noise = kUlp * size;
  if (isChanged && std::isfinite(size)) {
    entry.bound = isQuick ? function.quickBound(x, y) : function.ulps * kUlp * size;
    entry.rounding += std::abs(result.real - y);
    entry.fusable = function.name == "*" ? kUlp / 2 * size : 0;
    // -ftz takes it for 0, and without that its last places are no smaller than the least number.
    if (y != 0 && size < kLeastNormal)
      entry.bound += size + (function.ulps * std::numeric_limits<float>::denorm_min());
    entry.tiny = y != 0 && size < kNearlyTiny ? std::max(size, kLeastNormal) : 0;
  }
  if (entry.site >= 0 && (std::isnan(size) || size > kNearlyHuge)) tally.findings.isAtRisk[entry.site] = 1;
  if (node.isChecked && isTrusted && (std::isnan(size) || size < kLeastNormal || size > kLargest)) {
    isTrusted = false;
    if (node.site >= 0) ++tally.failures[node.site];
  }
  if (isNeeded) result.entry = tape.add(entry);
  return result;
}

} // namespace approxcc::math
