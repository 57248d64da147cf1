#include "analysis/call/scalar.h"

#include "analysis/call/formulas.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <optional>

namespace approxcc {
namespace {

/// A larger expression is no longer cheap enough to evaluate beside the network.
constexpr unsigned kMaxTermSize = 80;
/// An index may be longer: one that is mirrored at two edges repeats its parts, which the compiler computes once.
constexpr unsigned kMaxIndexSize = 240;
constexpr std::size_t kMaxTargets = 8;
/// An addend is printed as an `int` literal.
constexpr std::int64_t kMaxAddend = std::int64_t{1} << 30;

constexpr int kSumLooseness = 3;
constexpr int kChoiceLooseness = 12;

int loosenessOf(std::string_view op) {
  return llvm::StringSwitch<int>(op)
      .Cases({"*", "/", "%"}, 2)
      .Cases({"+", "-"}, kSumLooseness)
      .Cases({"<<", ">>"}, 4)
      .Cases({"<", "<=", ">", ">="}, 5)
      .Cases({"==", "!="}, 6)
      .Case("&", 7)
      .Case("^", 8)
      .Case("|", 9)
      .Case("&&", 10)
      .Default(11);
}

/// Builds a term's code and its name in the same way.
template <class Build, class... Terms> Term compose(Build build, const Terms&... operands) {
  return {build(operands.code...), build(operands.name...), (1 + ... + operands.size), (... + operands.cost)};
}

Term binaryTerm(std::string_view op, const Term& left, const Term& right) {
  const int looseness = loosenessOf(op);
  const auto build = [&](const Text& a, const Text& b) {
    return Text{within(a, looseness) + " " + std::string(op) + " " + within(b, looseness - 1), looseness};
  };
  return compose(build, left, right);
}

Term literalTerm(const std::string& code, const std::string& name) {
  const int looseness = code.front() == '-' ? kUnaryLooseness : 0;
  return {{code, looseness}, {name, looseness}};
}

Term constantTerm(std::int64_t value, NumberType type) {
  if (type == kBool) return value != 0 ? literalTerm("true", "true") : literalTerm("false", "false");
  const std::string digits =
      type.isSigned ? std::to_string(value) : std::to_string(static_cast<std::uint64_t>(value));
  // The most negative value has no literal of its own type.
  if (type.isSigned && type.bits >= 32 && value == llvm::minIntN(type.bits))
    return literalTerm("(" + constantTerm(value + 1, type).code.text + " - 1)", digits);
  return literalTerm(digits + (type.isSigned || type.bits < 32 ? "" : "u") + (type.bits == 64 ? "l" : ""),
                     digits);
}

std::optional<std::int64_t> fold(std::string_view op, std::int64_t a, std::int64_t b, NumberType type) {
  const auto x = static_cast<std::uint64_t>(a);
  const auto y = static_cast<std::uint64_t>(b);
  const bool less = type.isSigned ? a < b : x < y;
  if (op == "+") return x + y;
  if (op == "-") return x - y;
  if (op == "*") return x * y;
  if (op == "<") return less;
  if (op == ">=") return !less;
  if (op == "<=") return less || a == b;
  if (op == ">") return !less && a != b;
  if (op == "==") return a == b;
  if (op == "!=") return a != b;
  if (op == "&" || op == "&&") return a & b;
  if (op == "|" || op == "||") return a | b;
  if (op == "^") return a ^ b;
  if (op == "<<" || op == ">>") {
    if (y >= type.bits) return std::nullopt;
    if (op == "<<") return x << y;
    return type.isSigned ? a >> y : static_cast<std::int64_t>(x >> y);
  }
  if (b == 0 || (type.isSigned && b == -1 && a == INT64_MIN)) return std::nullopt;
  if (op == "/") return type.isSigned ? a / b : static_cast<std::int64_t>(x / y);
  return type.isSigned ? a % b : static_cast<std::int64_t>(x % y);
}

bool isSmall(std::int64_t addend) { return addend > -kMaxAddend && addend < kMaxAddend; }

/// Keeps constants outside the term, so that `a[i]` and `a[i + 1]` are known to be neighbours.
std::optional<Scalar> addIntegers(bool subtract, const Scalar& left, const Scalar& right) {
  if (!isSmall(left.addend) || !isSmall(right.addend) || (subtract && left.isConstant)) return std::nullopt;
  Scalar sum = left.isConstant ? right : left;
  if (left.term && right.term) {
    Term term = binaryTerm(subtract ? "-" : "+", *left.term, *right.term);
    term.formula = binaryFormula(subtract ? "-" : "+", left.term->formula, right.term->formula, left.type);
    sum = Scalar::symbolic(std::move(term), left.sources | right.sources, left.type);
  }
  if (sum.term) sum.addend = subtract ? left.addend - right.addend : left.addend + right.addend;
  return sum;
}

std::optional<Scalar> simplify(std::string_view op, const Scalar& left, const Scalar& right) {
  if (op == "&&" || op == "||") {
    const std::int64_t decisive = op == "||" ? 1 : 0;
    if (left.isConstant) return left.is(decisive) ? left : right;
    if (right.isConstant) return right.is(decisive) ? right : left;
  }
  if (left.type.isReal || !left.isExpressible() || !right.isExpressible()) return std::nullopt;
  if (op == "*" && (left.is(1) || right.is(0))) return right;
  if (op == "*" && (right.is(1) || left.is(0))) return left;
  if (op == "+" || op == "-") return addIntegers(op == "-", left, right);
  return std::nullopt;
}

void appendTargets(Scalar& result, const Scalar& pointer, const Scalar& condition) {
  for (const Target& target : pointer.targets) {
    const Scalar guard = target.guard ? applyBinary("&&", condition, *target.guard, kBool) : condition;
    result.targets.push_back({std::make_shared<Scalar>(guard), target.place});
  }
}

void widenPlace(Place& place, const Place& other, const Sources& control) {
  if (place == other) return;
  if (place.arrayBegin != other.arrayBegin || place.arrayEnd != other.arrayEnd)
    place.arrayBegin = place.arrayEnd = 0;
  place.isAnywhere = true;
  place.offset = 0;
  place.indexSources |= other.indexSources | control;
}

} // namespace

std::string within(const Text& inner, int looseness) {
  return inner.looseness > looseness ? "(" + inner.text + ")" : inner.text;
}

std::string_view typeName(NumberType type) {
  if (type.isReal) return type.bits == 32 ? "float" : "double";
  switch (type.bits) {
  case 1: return "bool";
  case 8: return type.isSigned ? "signed char" : "unsigned char";
  case 16: return type.isSigned ? "short" : "unsigned short";
  case 32: return type.isSigned ? "int" : "unsigned";
  default: return type.isSigned ? "long" : "unsigned long";
  }
}

Scalar Scalar::constant(std::int64_t value, NumberType type) {
  const auto bits = static_cast<std::uint64_t>(type == kBool && value != 0 ? 1 : value);
  const std::int64_t wrapped = type.isSigned ? llvm::SignExtend64(bits, type.bits)
                                             : static_cast<std::int64_t>(bits & llvm::maxUIntN(type.bits));
  return {.type = type, .isConstant = true, .addend = wrapped};
}

Scalar Scalar::symbolic(Term term, const Sources& sources, NumberType type) {
  Scalar result = opaque(sources, type);
  const unsigned most = type.isReal || type == kBool ? kMaxTermSize : kMaxIndexSize;
  if (term.size <= most) result.term = std::make_shared<Term>(std::move(term));
  return result;
}

Term Scalar::spelt() const {
  if (!isConstant && addend == 0) return *term;
  Term whole = isConstant ? constantTerm(addend, type)
                          : binaryTerm(addend < 0 ? "-" : "+", *term, constantTerm(std::abs(addend), kInt));
  whole.formula = formulaOf(*this);
  return whole;
}

bool operator==(const Scalar& a, const Scalar& b) {
  const auto sameTarget = [](const Target& x, const Target& y) {
    return x.place == y.place && (x.guard == y.guard || (x.guard && y.guard && *x.guard == *y.guard));
  };
  const bool sameTerm = a.term == b.term || (a.term && b.term && a.term->code.text == b.term->code.text);
  return a.sources == b.sources && a.isConstant == b.isConstant && a.addend == b.addend && sameTerm &&
         std::ranges::equal(a.targets, b.targets, sameTarget);
}

Scalar applyBinary(std::string_view op, const Scalar& left, const Scalar& right, NumberType result) {
  if (left.isConstant && right.isConstant) {
    const std::optional<std::int64_t> value = fold(op, left.addend, right.addend, left.type);
    return value ? Scalar::constant(*value, result) : Scalar::opaque({}, result);
  }
  if (std::optional<Scalar> simpler = simplify(op, left, right)) return *std::move(simpler);
  if (!left.isExpressible() || !right.isExpressible())
    return Scalar::opaque(left.sources | right.sources, result);
  Term term = binaryTerm(op, left.spelt(), right.spelt());
  term.formula = binaryFormula(op, formulaOf(left), formulaOf(right), left.type);
  if (op == "&&")
    for (const Scalar* operand : {&left, &right}) llvm::append_range(term.conjuncts, conjunctsOf(*operand));
  return Scalar::symbolic(std::move(term), left.sources | right.sources, result);
}

Scalar applyUnary(std::string_view op, const Scalar& operand) {
  if (operand.isConstant) {
    if (op == "-") return applyBinary("-", Scalar::constant(0, operand.type), operand, operand.type);
    return Scalar::constant(op == "!" ? 1 - operand.addend : ~operand.addend, operand.type);
  }
  if (!operand.term) return operand;
  const auto build = [&](const Text& inner) {
    return Text{std::string(op) + within(inner), kUnaryLooseness};
  };
  Term term = compose(build, operand.spelt());
  term.formula = unaryFormula(op, formulaOf(operand), operand.type);
  return Scalar::symbolic(std::move(term), operand.sources, operand.type);
}

Scalar applyFunction(const std::string& name, const std::vector<Scalar>& arguments, NumberType result,
                     double cost) {
  if (!result.isReal && llvm::all_of(arguments, std::mem_fn(&Scalar::isConstant))) {
    if (name == "abs") return arguments[0].addend < 0 ? applyUnary("-", arguments[0]) : arguments[0];
    if ((name == "min" || name == "max") && arguments.size() == 2) {
      const Scalar a = convert(arguments[0], result);
      const Scalar b = convert(arguments[1], result);
      return select(applyBinary(name == "min" ? "<" : ">", a, b, kBool), a, b);
    }
  }
  Sources sources;
  for (const Scalar& argument : arguments) sources |= argument.sources;
  if (!llvm::all_of(arguments, std::mem_fn(&Scalar::isExpressible))) return Scalar::opaque(sources, result);
  Term call{{(name.starts_with("__builtin") ? name : "::" + name) + "("}, {name + "("}, 1, cost};
  for (const Scalar& argument : arguments) {
    const Term term = argument.spelt();
    const char* separator = &argument == arguments.data() ? "" : ", ";
    call.code.text += separator + term.code.text;
    call.name.text += separator + term.name.text;
    call.size += term.size;
    call.cost += term.cost;
  }
  call.code.text += ")";
  call.name.text += ")";
  call.formula = callFormula(name, arguments, result);
  return Scalar::symbolic(call, sources, result);
}

Scalar namedAsCall(Scalar result, const std::string& function, const std::vector<Scalar>& arguments) {
  if (!result.term || result.addend != 0 || result.term->name.looseness != kChoiceLooseness) return result;
  const Scalar call = applyFunction(function, arguments, result.type, 0);
  if (!call.term) return result;
  Term term = *result.term;
  term.name = call.term->name;
  result.term = std::make_shared<Term>(std::move(term));
  return result;
}

Scalar convert(const Scalar& value, NumberType to) {
  if (value.type == to) return value;
  if (value.isConstant && !to.isReal) return Scalar::constant(value.addend, to);
  if (!value.isExpressible()) return Scalar::opaque(value.sources, to);
  const bool bothIntegers = !value.type.isReal && !to.isReal;
  const bool keepsAddend =
      bothIntegers && (to.bits == value.type.bits || (to.bits > value.type.bits && value.type.isSigned));
  Term term = keepsAddend ? *value.term : value.spelt();
  const std::string type(typeName(to));
  term.conjuncts.clear();
  term.formula = convertedFormula(term.formula, value.type, to);
  term.code = {"static_cast<" + type + ">(" + term.code.text + ")"};
  if (!to.isReal && (value.type.isReal || to.bits < value.type.bits))
    term.name = {type + "(" + term.name.text + ")"};
  Scalar result = Scalar::symbolic(term, value.sources, to);
  if (keepsAddend) result.addend = value.addend;
  return result;
}

Scalar select(const Scalar& condition, const Scalar& whenTrue, const Scalar& whenFalse) {
  if (condition.isConstant) return condition.is(0) ? whenFalse : whenTrue;
  // Two opaque values that look alike may still differ.
  if (whenTrue == whenFalse && (whenTrue.isExpressible() || !whenTrue.targets.empty())) return whenTrue;
  const Sources sources = condition.sources | dependencies(whenTrue) | dependencies(whenFalse);
  if (!whenTrue.targets.empty() && !whenFalse.targets.empty()) {
    if (whenTrue.targets.size() + whenFalse.targets.size() > kMaxTargets)
      return widen(whenTrue, whenFalse, condition.sources);
    Scalar result = Scalar::opaque({}, kLong);
    appendTargets(result, whenTrue, condition);
    appendTargets(result, whenFalse, applyUnary("!", condition));
    return result;
  }
  if (!condition.term || !whenTrue.isExpressible() || !whenFalse.isExpressible())
    return Scalar::opaque(sources, whenTrue.type);
  if (whenTrue.type == kBool && whenFalse.is(0)) return applyBinary("&&", condition, whenTrue, kBool);
  if (whenTrue.type == kBool && whenTrue.is(1)) return applyBinary("||", condition, whenFalse, kBool);
  const auto build = [](const Text& test, const Text& a, const Text& b) {
    return Text{within(test, kChoiceLooseness - 1) + " ? " + a.text + " : " + b.text, kChoiceLooseness};
  };
  Term term = compose(build, condition.spelt(), whenTrue.spelt(), whenFalse.spelt());
  term.formula = choiceFormula(condition, whenTrue, whenFalse);
  return Scalar::symbolic(std::move(term), sources, whenTrue.type);
}

Scalar widen(const Scalar& a, const Scalar& b, const Sources& control) {
  if (a == b && (a.isExpressible() || !a.targets.empty())) return a;
  const Sources sources = control | dependencies(a) | dependencies(b);
  if (a.targets.empty() || b.targets.empty()) return Scalar::opaque(sources, a.type);
  Scalar result = Scalar::opaque({}, kLong);
  for (const Target& target : llvm::concat<const Target>(a.targets, b.targets)) {
    const auto known = llvm::find_if(
        result.targets, [&](const Target& other) { return other.place.object == target.place.object; });
    if (known == result.targets.end())
      result.targets.push_back({nullptr, target.place});
    else
      widenPlace(known->place, target.place, sources);
  }
  if (result.targets.size() > 1)
    for (Target& target : result.targets)
      target.guard = std::make_shared<Scalar>(Scalar::opaque(sources, kBool));
  return result;
}

std::vector<Conjunct> conjunctsOf(const Scalar& condition) {
  if (!condition.term->conjuncts.empty()) return condition.term->conjuncts;
  return {{condition.term->code.text, condition.sources, condition.term->formula}};
}

Sources dependencies(const Scalar& value) {
  Sources sources = value.sources;
  for (const Target& target : value.targets)
    sources |= target.place.indexSources | (target.guard ? target.guard->sources : Sources{});
  return sources;
}

} // namespace approxcc
