#include "analysis/frontend/clauses.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <sstream>

namespace approxcc {
namespace {

/// Tokens are separated by spaces.
ClauseTokens tokensOf(const std::string& words) {
  ClauseTokens tokens;
  std::istringstream stream(words);
  for (std::string word; stream >> word;)
    tokens.push_back({word, {"a.cu", 1, static_cast<unsigned>(tokens.size() + 1)}});
  return tokens;
}

double valueOf(const std::string& words) {
  return evaluateConstant(tokensOf(words), [](const std::vector<std::string>& name) -> std::optional<Number> {
    if (name == std::vector<std::string>{"ns", "kSeven"}) return Number{7, true};
    return std::nullopt;
  });
}

TEST(Clauses, ReadsEachClause) {
  const Clauses clauses = parseClauses(
      tokensOf("name ( put ) error ( 0.5 % ) , metric ( p99_rel ) floor ( 1e-3 ) "
               "range ( this -> o . v [ 2 ] , pow ( 2 , 3 ) , 9 , log ) in ( a , * b ) out ( c )"));
  EXPECT_EQ(clauses.name, "put");
  EXPECT_TRUE(clauses.budgetIsPercentage);
  EXPECT_EQ(clauses.budget.size(), 1U);
  EXPECT_EQ(clauses.metric, Metric::P99Rel);
  ASSERT_EQ(clauses.ranges.size(), 1U);
  EXPECT_EQ(clauses.ranges[0].input.name, "o.v[2]");
  EXPECT_EQ(clauses.ranges[0].low.size(), 6U);
  EXPECT_TRUE(clauses.ranges[0].logarithmic);
  ASSERT_EQ(clauses.inputs.size(), 2U);
  EXPECT_EQ(clauses.inputs[1].name, "b");
}

TEST(Clauses, RejectsMalformedOnes) {
  for (const char* words :
       {"error", "error ( )", "error ( 1 , 2 )", "error ( 1", "error ( 1 ) error ( 1 )", "name ( 1 )",
        "name ( a b )", "metric ( l3 )", "range ( x , 1 )", "range ( x , 1 , 2 , lin )", "range ( x , , 2 )",
        "in", "range ( x , 1 , 2 ) range ( x , 1 , 2 )", ")"})
    EXPECT_THROW(parseClauses(tokensOf(words)), ClauseError) << words;
}

TEST(Clauses, ANameCoversItsElementsAndMembersOnly) {
  const auto name = [](const char* spelling) { return ValueName{spelling, {}}; };
  EXPECT_TRUE(covers(name("in"), "in[i + 1]"));
  EXPECT_TRUE(covers(name("in[i+1]"), "in[i + 1].x"));
  EXPECT_TRUE(covers(name("price[0]"), "price"));
  EXPECT_FALSE(covers(name("in"), "inner"));
  EXPECT_FALSE(covers(name("v[1]"), "v[10]"));
}

TEST(ConstantExpression, FollowsTheLanguage) {
  EXPECT_EQ(valueOf("- 7 / 2"), -3);
  EXPECT_EQ(valueOf("1 + ns :: kSeven / 2.0f * 2"), 8);
  EXPECT_EQ(valueOf("1 << 2 + 1"), 8);
  EXPECT_EQ(valueOf("0x1F + 010 + 1'000u"), 1039);
  EXPECT_EQ(valueOf("( float ) 1 / 4 + static_cast < int > ( 2.9 ) + double ( 1 ) / 2"), 2.75);
  EXPECT_EQ(valueOf("std :: sqrt ( 16 ) * powf ( 2 , - 1 ) + .5"), 2.5);
  for (const char* words :
       {"1 / 0", "1 +", "( 1", "1 2", "kSeven", "f ( 1 )", "1.5 << 1", "1.2.3", "sqrt ( - 1 )", "ns ::"})
    EXPECT_THROW(valueOf(words), ClauseError) << words;
}

struct Expression {
  std::string words;
  long value = 0;
};

/// A sum of products of factors, whose value is computed as it is built.
Expression randomSum(std::mt19937& random, int depth) {
  const auto factor = [&]() -> Expression {
    const long digit = 1 + static_cast<long>(random() % 9);
    if (depth == 0 || random() % 3 != 0) return {std::to_string(digit), digit};
    const Expression inner = randomSum(random, depth - 1);
    return {"- ( " + inner.words + " )", -inner.value};
  };
  Expression sum{"0", 0};
  for (unsigned terms = 1 + random() % 3; terms > 0; --terms) {
    Expression product = factor();
    const Expression next = factor();
    const bool divides = next.value != 0 && random() % 2 == 0;
    product = {product.words + (divides ? " / " : " * ") + next.words,
               divides ? product.value / next.value : product.value * next.value};
    const bool subtracts = random() % 2 == 0;
    sum = {sum.words + (subtracts ? " - " : " + ") + product.words,
           subtracts ? sum.value - product.value : sum.value + product.value};
  }
  return sum;
}

TEST(ConstantExpression, AgreesWithIntegerArithmetic) {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    const Expression expression = randomSum(random, 2);
    ASSERT_EQ(valueOf(expression.words), static_cast<double>(expression.value)) << expression.words;
  }
}

TEST(Clauses, AnyTokensGiveAFiniteValueOrAnErrorAtOneOfThem) {
  const ClauseTokens words =
      tokensOf("error error range ( ( ( ) ) ) , 1 1 0.5 % - / :: float static_cast < > [ ] x log");
  std::mt19937 random(2);
  int accepted = 0;
  for (int round = 0; round < 20000; ++round) {
    ClauseTokens tokens = tokensOf("error (");
    for (unsigned count = 1 + random() % 7; count > 0; --count)
      tokens.push_back(words[random() % words.size()]);
    try {
      EXPECT_TRUE(std::isfinite(
          evaluateConstant(parseClauses(tokens).budget, [](const auto&) { return Number{1, true}; })));
      ++accepted;
    } catch (const ClauseError& error) {
      EXPECT_EQ(error.location.file, "a.cu");
    }
  }
  EXPECT_GT(accepted, 0);
}

} // namespace
} // namespace approxcc
