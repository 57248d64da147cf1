#include "nvcc/code_digest.h"
#include "nvcc/preprocessed.h"

#include <gtest/gtest.h>

namespace approxcc::nvcc {
namespace {

std::string digestOf(std::string_view source) {
  std::set<std::string, std::less<>> names;
  return codeDigest(source, names);
}

TEST(CodeDigest, OutlivesAddedL2ClausesAndNoOtherChange) {
  const auto source = [](const std::string& first, const std::string& second) {
    return "#pragma approx error(1%) " + first + "\nfloat f();\n#pragma approx " + second + "\nfloat g();\n";
  };
  const std::string now = source("metric(l2)", "metric( l2 )");
  for (const std::string& former : {now, source("", ""), source("metric(l2)", ""), source("", "metric(l2)")})
    EXPECT_TRUE(hadDigest(now, digestOf(former))) << former;
  EXPECT_FALSE(hadDigest(source("metric(l1)", ""), digestOf(source("", ""))));
  EXPECT_FALSE(hadDigest(source("", ""), digestOf(now)));
  EXPECT_FALSE(hadDigest("x = metric(l2) + 1;", digestOf("x = + 1;")));
}

TEST(CodeDigest, IgnoresCommentsAndLayout) {
  const std::vector<std::string> tokens = {"int",    "f", "(", "x",      ")", "{",
                                           "return", "x", "*", "2.5e-3", "-", "\"a  /* b */\"",
                                           "[",      "0", "]", ";",      "}"};
  const std::vector<std::string> gaps = {" ", "\n", "\r\n\t", " /* it's\n# */ ", " // \"\n", " \\\n"};
  std::mt19937 random(0);
  std::set<std::string> digests;
  for (int round = 0; round < 200; ++round) {
    std::string source =
        round % 2 == 0 ? "\xef\xbb\xbf#define N \\\n 1 // one\n" : "  # define  N /*\n*/ 1\r\n";
    for (const std::string& token : tokens) source += token + gaps[random() % gaps.size()];
    digests.insert(digestOf(source));
  }
  EXPECT_EQ(digests.size(), 1U);
}

TEST(CodeDigest, SeesEachChangeOfMeaning) {
  for (const auto& [one, other] : std::initializer_list<std::pair<const char*, const char*>>{
           {"x = 1;", "x = 2;"},
           {"puts(\"a b\");", "puts(\"a  b\");"},
           {"a++ + b", "a + ++b"},
           {"#define f(x) 1\n", "#define f (x) 1\n"},
           {"#define A 1\n+ 2", "#define A 1 + 2"},
           {"#pragma approx error(1%)\n", "#pragma approx error(2%)\n"}})
    EXPECT_NE(digestOf(one), digestOf(other)) << one;
}

TEST(Misspelling, TakesSlipsAndNoOtherPragma) {
  for (const char* slip :
       {"aprox", "Approx", "APPROX", "approxcc", "approx_error", "appox", "apporx", "approximate"})
    EXPECT_TRUE(isMisspeltApprox(slip)) << slip;
  for (const char* other :
       {"approx", "once", "omp", "acc", "pack", "unroll", "GCC", "error", "nv_exec_check_disable", ""})
    EXPECT_FALSE(isMisspeltApprox(other)) << other;
}

} // namespace
} // namespace approxcc::nvcc
