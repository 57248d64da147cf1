#include "analysis/frontend/clauses.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include <cmath>
#include <map>

namespace approxcc {
namespace {

constexpr int kMaxNesting = 64;

struct Operator {
  llvm::StringRef spelling;
  int tightness;
  double (*apply)(double, double);
};
constexpr int kShift = 0;
constexpr auto kOperators = std::to_array<Operator>({
    {"<<", kShift, [](double a, double b) { return std::floor(a * std::exp2(b)); }},
    {">>", kShift, [](double a, double b) { return std::floor(a * std::exp2(-b)); }},
    {"+", 1, [](double a, double b) { return a + b; }},
    {"-", 1, [](double a, double b) { return a - b; }},
    {"*", 2, [](double a, double b) { return a * b; }},
    {"/", 2, [](double a, double b) { return a / b; }},
});

bool isType(const std::string& word) {
  return llvm::is_contained({"float", "double", "int", "long", "unsigned"}, word);
}

Number convert(Number x, const std::string& type) {
  if (type == "float") return {static_cast<float>(x.value), false};
  return type == "double" ? Number{x.value, false} : Number{std::trunc(x.value), true};
}

std::optional<double> applyFunction(llvm::StringRef name, const std::vector<Number>& arguments) {
  using Unary = double (*)(double);
  static const std::map<llvm::StringRef, Unary> kUnary = {
      {"sqrt", std::sqrt}, {"exp", std::exp}, {"log", std::log}, {"acos", std::acos}, {"atan", std::atan}};
  name.consume_back("f");
  if (name == "pow" && arguments.size() == 2) return std::pow(arguments[0].value, arguments[1].value);
  const auto unary = kUnary.find(name);
  if (unary == kUnary.end() || arguments.size() != 1) return std::nullopt;
  return unary->second(arguments[0].value);
}

std::optional<Number> readLiteral(std::string spelling) {
  std::erase(spelling, '\'');
  const llvm::StringRef literal = spelling;
  if (std::uint64_t integer = 0; !literal.rtrim("uUlL").getAsInteger(0, integer))
    return Number{static_cast<double>(integer), true};
  const bool isFloat = literal.ends_with_insensitive("f");
  llvm::APFloat real(llvm::APFloat::IEEEdouble());
  const llvm::StringRef digits =
      isFloat || literal.ends_with_insensitive("l") ? literal.drop_back() : literal;
  if (llvm::errorToBool(real.convertFromString(digits, llvm::APFloat::rmNearestTiesToEven).takeError()))
    return std::nullopt;
  // `0.7f` keeps its decimal value: the guard rounds a float input's range as the literal would be rounded.
  return Number{real.convertToDouble(), false};
}

struct Evaluator {
  const ClauseTokens& tokens;
  const ConstantLookup& lookup;
  std::size_t next = 0;
  int nesting = 0;

  double whole() {
    const double value = binary().value;
    if (next < tokens.size()) reject("unexpected '{0}' in a constant expression", peek());
    if (!std::isfinite(value)) throw ClauseError(tokens.front().location, "this expression is not finite");
    return value;
  }

  [[nodiscard]] std::string peek(std::size_t ahead = 0) const {
    return next + ahead < tokens.size() ? tokens[next + ahead].spelling : "";
  }

  bool take(std::string_view spelling) {
    const bool found = peek() == spelling;
    next += found ? 1 : 0;
    return found;
  }

  void expect(std::string_view spelling) {
    if (!take(spelling)) reject("expected '{0}' in a constant expression", spelling);
  }

  template <class... Args> [[noreturn]] void reject(const char* pattern, const Args&... args) const {
    throw ClauseError(tokens[std::min(next, tokens.size() - 1)].location, pattern, args...);
  }

  /// Takes operators that bind at least so tightly, from left to right.
  Number binary(int tightness = kShift) {
    for (Number left = unary();;) {
      const auto* op = std::ranges::find(kOperators, llvm::StringRef(peek()), &Operator::spelling);
      if (op == kOperators.end() || op->tightness < tightness) return left;
      ++next;
      const Number right = binary(op->tightness + 1);
      left = {op->apply(left.value, right.value), left.isInteger && right.isInteger};
      if (op->tightness == kShift && !left.isInteger) reject("only integers can be shifted");
      if (left.isInteger) left.value = std::trunc(left.value);
    }
  }

  Number unary() {
    const llvm::SaveAndRestore deeper(nesting, nesting + 1);
    if (nesting > kMaxNesting) reject("this expression is nested too deeply");
    if (take("+")) return unary();
    if (take("-")) {
      const Number operand = unary();
      return {-operand.value, operand.isInteger};
    }
    if (const std::string type = peek(1); isType(type) && peek() == "(" && peek(2) == ")") {
      next += 3;
      return convert(unary(), type);
    }
    if (const std::string type = peek(2); isType(type) && peek() == "static_cast") {
      next += 3;
      expect(">");
      return convert(parenthesised(), type);
    }
    if (const std::string type = peek(); isType(type) && take(type)) return convert(parenthesised(), type);
    return primary();
  }

  Number parenthesised() {
    expect("(");
    const Number inner = binary();
    expect(")");
    return inner;
  }

  Number primary() {
    const std::string first = peek();
    if (first.empty()) reject("this expression is incomplete");
    if (first == "(") return parenthesised();
    if (take("true") || take("false")) return {first == "true" ? 1.0 : 0.0, true};
    if (!llvm::isDigit(first.front()) && first.front() != '.') return named();
    const std::optional<Number> literal = readLiteral(first);
    if (!literal) reject("'{0}' is not a number", first);
    ++next;
    return *literal;
  }

  Number named() {
    const Location location = tokens[next].location;
    std::vector<std::string> name;
    take("::");
    do {
      name.push_back(peek());
      ++next;
    } while (take("::"));
    if (!take("(")) {
      if (const std::optional<Number> constant = lookup(name)) return *constant;
      throw ClauseError(location, "'{0}' is not a constant that is known here", llvm::join(name, "::"));
    }
    std::vector<Number> arguments;
    if (peek() != ")") do
        arguments.push_back(binary());
      while (take(","));
    expect(")");
    if (const std::optional<double> value = applyFunction(name.back(), arguments)) return {*value, false};
    throw ClauseError(location,
                      "a clause cannot call '{0}'; put the value in a constexpr variable and name that",
                      llvm::join(name, "::"));
  }
};

} // namespace

double evaluateConstant(const ClauseTokens& tokens, const ConstantLookup& lookup) {
  return Evaluator{tokens, lookup}.whole();
}

} // namespace approxcc
