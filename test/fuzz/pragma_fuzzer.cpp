// The input is what follows `#pragma approx`.
#include "analysis/frontend/clauses.h"
#include "expect.h"

#include <llvm/ADT/StringExtras.h>

#include <cmath>

namespace approxcc {
namespace {

std::size_t tokenSize(llvm::StringRef rest) {
  for (const llvm::StringRef pair : {"::", "->", "<<", ">>"})
    if (rest.starts_with(pair)) return pair.size();
  const bool isNumber =
      llvm::isDigit(rest.front()) || (rest.size() > 1 && rest[0] == '.' && llvm::isDigit(rest[1]));
  const auto continues = [&](std::size_t i) {
    if (llvm::isAlnum(rest[i]) || rest[i] == '_' || !llvm::isASCII(rest[i])) return true;
    if (!isNumber) return false;
    if (rest[i] == '+' || rest[i] == '-') return llvm::StringRef("eEpP").contains(rest[i - 1]);
    return rest[i] == '.' || rest[i] == '\'';
  };
  std::size_t size = 0;
  while (size < rest.size() && continues(size)) ++size;
  return std::max<std::size_t>(size, 1);
}

/// Each token is located at its number, from 1.
ClauseTokens tokensOf(llvm::StringRef rest) {
  ClauseTokens tokens;
  for (rest = rest.ltrim(); !rest.empty(); rest = rest.drop_front(tokens.back().spelling.size()).ltrim())
    tokens.push_back(
        {rest.take_front(tokenSize(rest)).str(), {"", 1, static_cast<unsigned>(tokens.size() + 1)}});
  return tokens;
}

std::optional<Number> constantNamed(const std::vector<std::string>& name) {
  if (name.back() == "kCount") return Number{7, true};
  if (name.back() == "kHuge") return Number{1e308, false};
  return std::nullopt;
}

void evaluate(const ClauseTokens& expression) {
  if (!expression.empty())
    expect(std::isfinite(evaluateConstant(expression, constantNamed)), "a constant is finite");
}

void readPragma(const ClauseTokens& tokens) {
  try {
    const Clauses clauses = parseClauses(tokens);
    evaluate(clauses.budget);
    evaluate(clauses.floor);
    for (const RangeClause& range : clauses.ranges) {
      expect(!range.low.empty() && !range.high.empty(), "a range has both ends");
      expect(rangeClauseOf(clauses, range.input.name).has_value(), "a range applies to the input it names");
      evaluate(range.low);
      evaluate(range.high);
    }
  } catch (const ClauseError& error) {
    expect(error.location.column >= 1 && error.location.column <= tokens.size(),
           "an error points at a token");
  }
}

} // namespace
} // namespace approxcc

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  approxcc::readPragma(approxcc::tokensOf(llvm::toStringRef(llvm::ArrayRef(data, size))));
  return 0;
}
