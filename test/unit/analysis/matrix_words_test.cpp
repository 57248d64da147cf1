#include "analysis/contraction/expressions.h"

#include <gtest/gtest.h>

#include <random>

namespace approxcc::contraction {
namespace {

TEST(MatrixWords, ConditionsPartIntoTestsThatAllHoldJustWhenTheyDo) {
  struct Formula {
    Words words;
    /// Bit i is its value when a, b and c are the bits of i.
    unsigned truth;
  };
  std::mt19937 engine(1);
  std::map<Words, unsigned> truths;
  const std::function<Formula(int)> make = [&](int depth) {
    const unsigned kind = depth == 0 ? 0 : engine() % 4, leaf = engine() % 3;
    Formula made{{std::string(1, "abc"[leaf])}, std::array{0xaaU, 0xccU, 0xf0U}[leaf]};
    if (kind != 0) {
      const Formula left = make(depth - 1), right = make(depth - 1);
      made.words =
          kind == 1 ? code("!") + parenthesised(left.words)
                    : parenthesised(left.words) + code(kind == 2 ? "&&" : "||") + parenthesised(right.words);
      made.truth = kind == 1   ? ~left.truth & 0xff
                   : kind == 2 ? left.truth & right.truth
                               : left.truth | right.truth;
    }
    truths[made.words] = made.truth;
    return made;
  };
  for (int trial = 0; trial < 200; ++trial) {
    const Formula formula = make(3);
    unsigned all = 0xff;
    for (const auto& test : conjunctsOf(formula.words, trial % 2 == 1))
      all &= truths.at(test.condition) ^ (test.isNegated ? 0xff : 0);
    EXPECT_EQ(all, formula.truth ^ (trial % 2 == 1 ? 0xff : 0)) << spell(formula.words);
  }
}

TEST(MatrixWords, ABoundAdmitsTheTermsThatItsTestDoes) {
  const std::map<std::string, std::function<bool(int, int)>> comparisons = {
      {"<", std::less()}, {"<=", std::less_equal()}, {">", std::greater()}, {">=", std::greater_equal()}};
  for (const auto& [comparison, holds] : comparisons)
    for (const unsigned form : {0, 1, 2, 3}) {
      const bool isTermFirst = (form & 1) != 0, isNegated = (form & 2) != 0;
      const auto bound =
          asBound({isTermFirst ? Words{"k", comparison, "5"} : Words{"5", comparison, "k"}, isNegated}, "k");
      ASSERT_TRUE(bound);
      const int value = bound->value == code("5 + 1ll") ? 6 : 5;
      for (const int k : {4, 5, 6})
        EXPECT_EQ(bound->isUpper ? k < value : k >= value,
                  (isTermFirst ? holds(k, 5) : holds(5, k)) != isNegated);
    }
  for (const char* other : {"k != 5", "k + 1 < 5", "k < 2 * k", "k < 5 ? a : b", "k < 5 || a", "k << 5"})
    EXPECT_FALSE(asBound({code(other)}, "k")) << other;
}

TEST(MatrixWords, OnlyAStrideThatAllLinesShareIsLinear) {
  const auto isStrided = [](const char* index) {
    return isLinear({code(index)}, "k", [](const Words& words) { return namesIn(words).contains("m"); });
  };
  for (const char* index :
       {"m * K + k", "( z * K + k ) * N + m", "rows [ m ] - ( long ) k * ( N / 2 )", "( k + m ) * N"})
    EXPECT_TRUE(isStrided(index)) << index;
  for (const char* index :
       {"k * m", "k * k", "k / 2", "k % 8 + m", "at [ k ]", "( short ) k", "k * N / 2", "k ^ m", "f ( k )"})
    EXPECT_FALSE(isStrided(index)) << index;
}

TEST(MatrixWords, FindsTheIndexThatRunsAlongMemory) {
  for (const char* access :
       {"a [ m * K + k ]", "a [ m ] [ k ]", "expf ( a [ rows [ m ] * K + k ] - top [ z ] )",
        "at ( a , m , k )", "( a + m * K ) [ static_cast < int > ( k ) ]", "* ( a + k + K * m )"}) {
    EXPECT_TRUE(hasUnitStride(code(access), {"k"})) << access;
    EXPECT_FALSE(hasUnitStride(code(access), {"m"})) << access;
  }
}

TEST(MatrixWords, ConversionsLeaveTheElement) {
  for (const char* operand : {"( float ) a [ i ]", "__half2float ( __ldg ( & a [ i ] ) )",
                              "( static_cast < double > ( a [ i ] ) )"})
    EXPECT_EQ(spell(withoutConversions(code(operand))), "a[i]");
  for (const char* operand :
       {"( float ) a [ i ] * 2", "( int ) a [ i ]", "float ( a [ i ] ) + float ( b )", "expf ( a [ i ] )"})
    EXPECT_EQ(withoutConversions(code(operand)), code(operand));
}

TEST(MatrixWords, SpellingKeepsTokensApart) {
  EXPECT_EQ(
      spell(code("if ( ! a ) { b = - - c - - 1 ; } else return & * static_cast < unsigned long * > ( p ) ;")),
      "if (!a) {\n  b = - -c - -1;\n} else return & *static_cast<unsigned long*>(p);");
}

} // namespace
} // namespace approxcc::contraction
