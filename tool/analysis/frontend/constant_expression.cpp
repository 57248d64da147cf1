#include "analysis/frontend/clauses.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/StringExtras.h>

#include <cmath>
#include <map>

namespace approxcc {
namespace {

constexpr int kMaxNesting = 64;

using Conversion = Number (*)(Number);

Number toInteger(Number x) { return {std::trunc(x.value), true}; }
Number toFloat(Number x) { return {static_cast<float>(x.value), false}; }
Number toDouble(Number x) { return {x.value, false}; }

Conversion conversionTo(const std::string& type) {
  if (type == "float") return toFloat;
  if (type == "double") return toDouble;
  return type == "int" || type == "long" || type == "unsigned" ? toInteger : nullptr;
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

class Evaluator {
public:
  Evaluator(const ClauseTokens& tokens, const ConstantLookup& lookup) : tokens(tokens), lookup(lookup) {}

  double whole() {
    const double value = shift().value;
    if (next < tokens.size()) reject(text("unexpected '{0}' in a constant expression", peek()));
    if (!std::isfinite(value)) throw ClauseError(tokens.front().location, "this expression is not finite");
    return value;
  }

private:
  const ClauseTokens& tokens;
  const ConstantLookup& lookup;
  std::size_t next = 0;
  int nesting = 0;

  [[nodiscard]] std::string peek(std::size_t ahead = 0) const {
    return next + ahead < tokens.size() ? tokens[next + ahead].spelling : "";
  }

  bool take(std::string_view spelling) {
    const bool found = peek() == spelling;
    next += found ? 1 : 0;
    return found;
  }

  void expect(std::string_view spelling) {
    if (!take(spelling)) reject(text("expected '{0}' in a constant expression", spelling));
  }

  [[noreturn]] void reject(const std::string& message) const {
    throw ClauseError(tokens[std::min(next, tokens.size() - 1)].location, message);
  }

  Number shift() {
    Number left = sum();
    for (bool up = false; (up = take("<<")) || take(">>");) {
      const Number right = sum();
      if (!left.isInteger || !right.isInteger) reject("only integers can be shifted");
      left.value = std::floor(left.value * std::exp2(up ? right.value : -right.value));
    }
    return left;
  }

  Number sum() {
    Number left = product();
    for (bool add = false; (add = take("+")) || take("-");) {
      const Number right = product();
      left = {add ? left.value + right.value : left.value - right.value, left.isInteger && right.isInteger};
    }
    return left;
  }

  Number product() {
    Number left = unary();
    for (bool multiply = false; (multiply = take("*")) || take("/");) {
      const Number right = unary();
      left = {multiply ? left.value * right.value : left.value / right.value,
              left.isInteger && right.isInteger};
      if (left.isInteger) left = toInteger(left);
    }
    return left;
  }

  Number unary() {
    if (++nesting > kMaxNesting) reject("this expression is nested too deeply");
    const Number result = signedOrCast();
    --nesting;
    return result;
  }

  Number signedOrCast() {
    if (take("+")) return unary();
    if (take("-")) {
      const Number operand = unary();
      return {-operand.value, operand.isInteger};
    }
    if (const Conversion convert = conversionTo(peek(1)); convert && peek() == "(" && peek(2) == ")") {
      next += 3;
      return convert(unary());
    }
    if (const Conversion convert = conversionTo(peek(2)); convert && peek() == "static_cast") {
      next += 3;
      expect(">");
      return convert(parenthesised());
    }
    if (const Conversion convert = conversionTo(peek())) {
      ++next;
      return convert(parenthesised());
    }
    return primary();
  }

  Number parenthesised() {
    expect("(");
    const Number inner = shift();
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
    if (!literal) reject(text("'{0}' is not a number", first));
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
      throw ClauseError(location, text("'{0}' is not a constant that is known here", llvm::join(name, "::")));
    }
    std::vector<Number> arguments;
    if (peek() != ")") do
        arguments.push_back(shift());
      while (take(","));
    expect(")");
    if (const std::optional<double> value = applyFunction(name.back(), arguments)) return {*value, false};
    throw ClauseError(location,
                      text("a clause cannot call '{0}'; put the value in a constexpr variable and name that",
                           llvm::join(name, "::")));
  }
};

} // namespace

double evaluateConstant(const ClauseTokens& tokens, const ConstantLookup& lookup) {
  return Evaluator(tokens, lookup).whole();
}

} // namespace approxcc
