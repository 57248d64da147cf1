#include "analysis/contraction/expressions.h"
#include "analysis/contraction/reader.h"
#include "support/error.h"

#include <gtest/gtest.h>

#include <random>
#include <regex>

namespace approxcc::contraction {
namespace {

/// Each token is as long as it can be, as in C++. `Count` is a type.
Code parsed(const std::string& source) {
  static const std::regex kToken(R"(\w+|&&|\|\||[<>=!+]=|<<|>>|\+\+|--|->|::|\S)");
  const std::vector<std::string> tokens(std::sregex_token_iterator(source.begin(), source.end(), kToken), {});
  return parseExpression(leavesOf(tokens), [](const Code& name) {
    return name.isName("Count") ? std::optional(TypeClass::Index) : std::nullopt;
  });
}

using Values = std::map<std::string, unsigned>;

struct Operator {
  std::string spelling;
  int tightness;
  std::function<unsigned(unsigned, unsigned)> apply;
};
constexpr int kComparison = 4, kTight = 7;
const std::vector<Operator> kOperators = {{"||", 1, std::logical_or()},
                                          {"&&", 2, std::logical_and()},
                                          {"&", 3, std::bit_and()},
                                          {"<", kComparison, std::less()},
                                          {">=", kComparison, std::greater_equal()},
                                          {"+", 5, std::plus()},
                                          {"-", 5, std::minus()},
                                          {"*", 6, std::multiplies()}};

/// Source text with only the parentheses that it needs, whose value is computed as it is built.
struct Sample {
  std::string source;
  unsigned value;
  int tightness = kTight;

  [[nodiscard]] std::string within(int least) const {
    return tightness < least ? "( " + source + " )" : source;
  }
};

Sample randomSample(std::mt19937& random, const Values& values, int depth) {
  const unsigned kind = depth == 0 ? random() % 2 : 2 + random() % 8, digit = random() % 3;
  if (kind == 0) return {std::to_string(digit), digit};
  if (kind == 1) return {std::string(1, "abc"[digit]), values.at(std::string(1, "abc"[digit]))};
  const auto next = [&] { return randomSample(random, values, static_cast<int>(random() % depth)); };
  const Sample x = next(), y = next(), z = next();
  if (kind == 2) return {"- " + x.within(kTight), -x.value};
  if (kind == 3) return {"! " + x.within(kTight), x.value == 0 ? 1U : 0U};
  if (kind == 4) return {"( Count ) " + x.within(kTight), x.value};
  if (kind == 5)
    return {x.within(1) + " ? " + y.source + " : " + z.source, x.value != 0 ? y.value : z.value, 0};
  const Operator& op = kOperators[random() % kOperators.size()];
  return {x.within(op.tightness) + " " + op.spelling + " " + y.within(op.tightness + 1),
          op.apply(x.value, y.value), op.tightness};
}

unsigned valueOf(const Code& expression, const Values& values) {
  if (expression.isLeaf())
    return expression.kind == Kind::Name ? values.at(expression.token) : std::stoul(expression.token);
  std::vector<unsigned> operands;
  for (const Code& operand : expression.operands()) operands.push_back(valueOf(operand, values));
  if (expression.kind == Kind::Choice) return operands[operands[0] != 0 ? 1 : 2];
  if (expression.is(Kind::Prefix, "!")) return operands[0] == 0 ? 1 : 0;
  if (expression.is(Kind::Prefix, "-")) return -operands[0];
  if (expression.kind != Kind::Binary) return operands.at(0);
  return std::ranges::find(kOperators, expression.op(), &Operator::spelling)->apply(operands[0], operands[1]);
}

/// One run of Clang parses them all, as the arguments of a call.
std::vector<Code> parsedAll(const std::vector<std::string>& sources) {
  const std::vector<Code> operands = parsed("f(" + llvm::join(sources, ", ") + ")").operands();
  return {operands.begin() + 1, operands.end()};
}

TEST(MatrixCode, RandomExpressionsKeepTheirValues) {
  std::mt19937 random(1);
  const Values values = {{"a", 5}, {"b", 0}, {"c", 2}}, others = {{"b", 0}, {"c", 2}, {"d", 3}};
  std::vector<Sample> samples;
  std::vector<std::string> sources, printed;
  while (samples.size() < 300)
    sources.push_back(samples.emplace_back(randomSample(random, values, 6)).source);
  const Code five = parenthesised(binary(named("d"), "+", named("c")));

  for (const auto& [sample, expression] : llvm::zip_equal(samples, parsedAll(sources))) {
    SCOPED_TRACE(sample.source);
    EXPECT_EQ(llvm::join(expression.tokens(), " "), sample.source);
    EXPECT_EQ(valueOf(expression, values), sample.value);
    unsigned product = 1;
    for (const Code& factor : factorsOf(expression)) product *= valueOf(factor, values);
    EXPECT_EQ(product, sample.value);
    for (const bool isNegated : {false, true}) {
      const auto holds = [&](const contraction::Test& test) {
        return (valueOf(test.condition, values) != 0) != test.isNegated;
      };
      EXPECT_EQ(llvm::all_of(conjunctsOf(expression, isNegated), holds), (sample.value != 0) != isNegated);
    }
    printed.push_back(spell(substituted(expression, [&](const Code& node) {
      return node.isName("a") ? std::optional(five) : std::nullopt;
    })));
  }
  for (const auto& [sample, expression] : llvm::zip_equal(samples, parsedAll(printed)))
    EXPECT_EQ(valueOf(expression, others), sample.value) << sample.source;
}

TEST(MatrixCode, ABoundAdmitsTheTermsThatItsTestDoes) {
  const std::map<std::string, std::function<bool(int, int)>> comparisons = {
      {"<", std::less()}, {"<=", std::less_equal()}, {">", std::greater()}, {">=", std::greater_equal()}};
  for (const auto& [op, holds] : comparisons)
    for (const unsigned form : {0, 1, 2, 3}) {
      const bool isTermFirst = (form & 1) != 0, isNegated = (form & 2) != 0;
      const Code test =
          isTermFirst ? binary(named("k"), op, literal("5")) : binary(literal("5"), op, named("k"));
      const auto bound = asBound({test, isNegated}, "k");
      ASSERT_TRUE(bound);
      const int value = static_cast<int>(valueOf(bound->value, {}));
      for (const int k : {4, 5, 6})
        EXPECT_EQ(bound->isUpper ? k < value : k >= value,
                  (isTermFirst ? holds(k, 5) : holds(5, k)) != isNegated);
    }
  for (const Code& other :
       parsedAll({"k != 5", "k + 1 < 5", "k < 2 * k", "k < 5 ? a : b", "k < 5 || a", "k << 5"}))
    EXPECT_FALSE(asBound({other}, "k")) << spell(other);
}

TEST(MatrixCode, OnlyAStrideThatAllLinesShareIsLinear) {
  const auto isStrided = [](const Code& index) {
    return isLinear({index}, "k", [](const Code& part) { return namesIn(part).contains("m"); });
  };
  for (const Code& index : parsedAll({"m * K + k", "(z * K + k) * N + m", "rows[m] - (long)k * (N / 2)",
                                      "(k + m) * N", "Count(k) * kWidth<float>"}))
    EXPECT_TRUE(isStrided(index)) << spell(index);
  for (const Code& index :
       parsedAll({"k * m", "k * k", "k / 2", "k % 8 + m", "at[k]", "(short)k", "k * N / 2", "k ^ m", "f(k)"}))
    EXPECT_FALSE(isStrided(index)) << spell(index);
}

TEST(MatrixCode, FindsTheIndexThatRunsAlongMemory) {
  for (const Code& access :
       parsedAll({"a[m * K + k]", "a[m][k]", "expf(a[rows[m] * K + k] - top[z])", "at(a, m, k)",
                  "(a + m * K)[static_cast<int>(k)]", "*(a + k + K * m)", "to<float>(a[m][k])"})) {
    EXPECT_TRUE(hasUnitStride(access, {"k"})) << spell(access);
    EXPECT_FALSE(hasUnitStride(access, {"m"})) << spell(access);
  }
}

TEST(MatrixCode, ConversionsLeaveTheElement) {
  for (const Code& operand :
       parsedAll({"(float)a[i]", "__half2float(__ldg(&a[i]))", "(static_cast<double>(a[i]))"}))
    EXPECT_EQ(spell(withoutConversions(operand)), "a[i]");
  for (const Code& operand :
       parsedAll({"(float)a[i] * 2", "(int)a[i]", "float(a[i]) + float(b)", "expf(a[i])"}))
    EXPECT_EQ(spell(withoutConversions(operand)), spell(operand));
}

TEST(MatrixCode, TheGrammarTellsALoadFromAProduct) {
  for (const Code& load : parsedAll({"(Count)*p", "p->n", "1 + a[0]", "mine(x)", "__ldg(p)"}))
    EXPECT_TRUE(readsMemory(load)) << spell(load);
  for (const Code& pure : parsedAll({"(count)*p", "sizeof(float) * n", "min(a.n, 2)", "ns::kSide"}))
    EXPECT_FALSE(readsMemory(pure)) << spell(pure);
  EXPECT_EQ(parsed("(Of<int>::type)k * ns::kSide").operand(0).kind, Kind::Cast);
  EXPECT_EQ(namesIn(parsed("a.b[ns::c] + threadIdx.x")), (Names{"a", "ns", "threadIdx.x"}));
}

TEST(MatrixCode, OnlyOneWholeExpressionIsParsed) {
  for (const char* source : {"a +", "a[k)", "a b", "a; b"}) EXPECT_THROW(parsed(source), Error) << source;
}

TEST(MatrixCode, SpellingKeepsTokensApart) {
  EXPECT_EQ(
      spell(code("if ( ! a ) { b = - - c - - 1 ; } else return & * static_cast < unsigned long * > ( p ) ;")),
      "if (!a) {\n  b = - -c - -1;\n} else return & *static_cast<unsigned long*>(p);");
}

} // namespace
} // namespace approxcc::contraction
