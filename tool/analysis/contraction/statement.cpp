#include "analysis/contraction/statement.h"

#include "analysis/contraction/expressions.h"
#include "analysis/frontend/clauses.h"

#include <llvm/ADT/STLExtras.h>

namespace approxcc::contraction {
namespace {

class StatementParser {
public:
  explicit StatementParser(const Location& location) : location(location) {}

  Statement parse(const std::vector<Words>& arguments) {
    readAssignment(arguments.front());
    for (const Words& argument : llvm::drop_begin(arguments)) readBound(argument);
    if (statement.indices.size() < 3) reject("it needs the bounds of a row, a column and a term");
    return statement;
  }

private:
  [[noreturn]] void reject(const std::string& cause) const {
    throw ClauseError(
        location,
        text("this matmul() is malformed: {0}; write it as in matmul(c[m * N + n] += a[m * K + k] * "
             "b[k * N + n], m < M, n < N, k < K)",
             cause));
  }

  void checkExpression(const Words& words) const {
    const Words effects = code("= += -= *= /= %= &= |= ^= <<= >>= ++ -- ; { }");
    std::string closers;
    for (const std::string& word : words) {
      if (llvm::is_contained(effects, word)) reject(text("'{0}' has no place there", word));
      if (word == "(" || word == "[") closers += word == "(" ? ')' : ']';
      if (word != ")" && word != "]") continue;
      if (!closers.ends_with(word)) reject("its brackets do not match");
      closers.pop_back();
    }
    if (!closers.empty()) reject("its brackets do not match");
    if (llvm::any_of(partsOf(words).operands, [](const Words& operand) { return operand.empty(); }))
      reject("an operand is missing");
  }

  void readAssignment(const Words& words) {
    const Parts parts = partsOf(words);
    if (parts.operators != Words{"+="} && parts.operators != Words{"="})
      reject("it must start with a `+=` or an `=`");
    for (const Words& operand : parts.operands) checkExpression(operand);
    statement.target = withoutParentheses(parts.operands.front());
    Words product = parts.operands.back();
    if (parts.operators == Words{"="}) {
      const Words value = product, call = code("sum (");
      const std::size_t start = std::ranges::search(value, call).begin() - value.begin();
      if (start == value.size())
        reject("after `=` the product stands in sum(), as in c[m * N + n] = 2 * sum(a[m * K + k] * b[k * N + "
               "n])");
      const std::size_t end = closerOf(value, start + 1);
      product = value.part(start + 2, end);
      statement.epilogue = value.part(0, start) + code("approxcc_sum") + value.part(end + 1, value.size());
      if (statement.epilogue.holds(call)) reject("it has a second sum()");
      checkExpression(product);
    }
    addFactors(product);
    if (statement.factors.size() < 2) reject("what it adds up is not a product");
  }

  void addFactors(const Words& words) {
    const Parts parts = partsOf(words);
    if (parts.binding != Binding::Product ||
        llvm::any_of(parts.operators, [](auto& one) { return one != "*"; }))
      return statement.factors.push_back(words);
    for (const Words& operand : parts.operands) addFactors(operand);
  }

  /// The first upper bound of a name declares it. All else is a condition.
  void readBound(const Words& words) {
    checkExpression(words);
    const std::string& name = words.front();
    const bool isNew = isName(name) && llvm::none_of(statement.indices, [&](const StatedIndex& index) {
                         return index.name == name;
                       });
    const std::optional<Bound> bound =
        isNew && words.size() > 2 && words[1].front() == '<' ? asBound({words}, name) : std::nullopt;
    if (bound)
      statement.indices.push_back({name, bound->value});
    else
      statement.conditions.push_back(words);
  }

  const Location& location;
  Statement statement;
};

} // namespace

Statement parseStatement(const std::vector<Words>& arguments, const Location& location) {
  return StatementParser(location).parse(arguments);
}

} // namespace approxcc::contraction
