#include "analysis/contraction/statement.h"

namespace approxcc::contraction {
namespace {

struct StatementParser {
  const KernelCode& kernel;
  Statement statement;

  Statement parse(const std::vector<ClauseTokens>& arguments) {
    readAssignment(expressionOf(arguments.front()));
    for (const ClauseTokens& argument : llvm::drop_begin(arguments)) readBound(expressionOf(argument));
    if (statement.indices.size() < 3) reject("it needs the bounds of a row, a column and a term");
    return statement;
  }

  [[noreturn]] void reject(const std::string& cause) const {
    throw ClauseError(kernel.locationOf(nullptr),
                      "this matmul() is malformed: {0}; write it as in matmul(c[m * N + n] += a[m * K + k] * "
                      "b[k * N + n], m < M, n < N, k < K)",
                      cause);
  }

  [[nodiscard]] Code expressionOf(const ClauseTokens& tokens) const {
    for (const ClauseToken& token : tokens)
      if (llvm::is_contained({";", "{", "}"}, token.spelling))
        reject(text("'{0}' has no place there", token.spelling));
    try {
      return kernel.codeOf(tokens);
    } catch (const Error& error) {
      reject(error.what());
    }
  }

  void checkPure(const Code& expression) const {
    if (isAssignment(expression)) reject(text("'{0}' has no place there", expression.op()));
    for (const Code& operand : expression.operands()) checkPure(operand);
  }

  void readAssignment(const Code& argument) {
    const Code assignment = withoutParentheses(argument);
    if (!assignment.is(Kind::Binary, "+=") && !assignment.is(Kind::Binary, "="))
      reject("it must start with a `+=` or an `=`");
    for (const Code& operand : assignment.operands()) checkPure(operand);
    statement.target = withoutParentheses(assignment.operand(0));
    std::vector<Code> products = {assignment.operand(1)};
    if (assignment.op() == "=") {
      products.clear();
      statement.epilogue = substituted(assignment.operand(1), [&](const Code& node) -> std::optional<Code> {
        if (!isCallOf(node, "sum")) return std::nullopt;
        products.push_back(node.operand(1));
        return named("approxcc_sum");
      });
    }
    if (products.empty())
      reject(
          "after `=` the product stands in sum(), as in c[m * N + n] = 2 * sum(a[m * K + k] * b[k * N + n])");
    if (products.size() > 1) reject("it has a second sum()");
    addFactors(products.front());
    if (statement.factors.size() < 2) reject("what it adds up is not a product");
    const Code first = withoutParentheses(statement.factors.front());
    statement.isDistance = statement.factors.size() == 2 && first.is(Kind::Binary, "-") &&
                           first == withoutParentheses(statement.factors.back());
    if (statement.isDistance) statement.factors = {first.operand(0), first.operand(1)};
  }

  void addFactors(const Code& product) {
    const std::vector<Code> factors = factorsOf(product);
    if (factors.size() == 1) return statement.factors.push_back(product);
    for (const Code& factor : factors)
      hasBareTemplateArguments(factor) ? statement.factors.push_back(factor) : addFactors(factor);
  }

  /// The first upper bound of a name declares it. All else is a condition.
  void readBound(const Code& piece) {
    checkPure(piece);
    const bool isUpper = piece.is(Kind::Binary, "<") || piece.is(Kind::Binary, "<=");
    const std::string name = isUpper ? piece.operand(0).token : "";
    const bool isNew =
        llvm::none_of(statement.indices, [&](const StatedIndex& index) { return index.name == name; });
    const std::optional<Bound> bound = isNew && isUpper ? asBound({piece}, name) : std::nullopt;
    if (bound)
      statement.indices.push_back({name, bound->value});
    else
      statement.conditions.push_back(piece);
  }
};

} // namespace

Statement parseStatement(const KernelCode& kernel, const std::vector<ClauseTokens>& arguments) {
  return StatementParser{kernel}.parse(arguments);
}

} // namespace approxcc::contraction
