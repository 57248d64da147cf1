#include "nvcc/build.h"
#include "nvcc/listings.h"
#include "nvcc/preprocessed.h"
#include "support/error.h"
#include "support/process.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>

namespace approxcc::nvcc {
namespace {

Edits aroundBody(unsigned bodyBrace = 0) {
  return {.insertions = {{0, Anchor::BeforeBodyCloses, bodyBrace, "C"},
                         {0, Anchor::AfterBodyOpens, bodyBrace, "B"},
                         {0, Anchor::AtPragma, bodyBrace, "A"}},
          .pragmaCount = 1};
}

std::string randomText(std::mt19937& random, std::string_view alphabet, std::size_t longest) {
  std::string result(random() % longest, ' ');
  for (char& character : result) character = alphabet[random() % alphabet.size()];
  return result;
}

TEST(Pragmas, OnlyOursAreRemoved) {
  const std::string others = "#pragma approximate\n#pragma unroll\nauto s = R\"(\n#pragma approx\n)\";\n";
  const std::string source = "#pragma approx error(1%)\n" + others + "  #  pragma approx";
  EXPECT_EQ(pragmasIn(source).places.size(), 2U);
  EXPECT_EQ(removePragmas(source), "\n" + others + "  ");
}

TEST(Insertions, KeepTheirOrderInAnEmptyBody) {
  EXPECT_EQ(makeInsertions("#pragma approx\nvoid f() {}", aroundBody()), " A \nvoid f() { B  C }");
}

TEST(Insertions, SkipBracesBeforeTheBodyAndReadDigraphs) {
  EXPECT_EQ(makeInsertions("#pragma approx\nvoid f(T t = {{}}) <%{}%>{}", aroundBody(2)),
            " A \nvoid f(T t = {{}}) <% B {} C %>{}");
}

TEST(Insertions, TakeOneLine) {
  const Edits edits{.insertions = {{0, Anchor::AtPragma, 0, "a-- // it's b\n/* c\n*/ -d(\"// e\");\n"}},
                    .pragmaCount = 1};
  EXPECT_EQ(makeInsertions("#pragma approx\nx", edits), " a-- -d(\"// e\"); \nx");
}

TEST(Insertions, AreRefusedInOtherText) {
  EXPECT_THROW(makeInsertions("#pragma approx\n#pragma approx\nvoid f() {}", aroundBody()), Error);
  EXPECT_THROW(makeInsertions("#pragma approx\nvoid f() {", aroundBody()), Error);
}

TEST(Insertions, FindTheEndOfAnyBalancedBody) {
  constexpr std::array kPieces = {R"("}")",
                                  R"("\"}")",
                                  R"("\\")",
                                  "'}'",
                                  R"('\'')",
                                  "'\"'",
                                  "1'000",
                                  "0xF'Fu",
                                  "u8'{'",
                                  "R\"x(\n})\")x\"",
                                  "LR\"({)\"",
                                  "FOOR\"(\"",
                                  "/* } */",
                                  "// {\n",
                                  "\n# 7 \"{.h\" 3\n",
                                  "\n#pragma unroll }\n",
                                  "{ a }",
                                  "<% b %>",
                                  "a<<%b"};
  std::mt19937 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    std::string body;
    for (auto count = random() % 12; count > 0; --count)
      body.append(kPieces[random() % kPieces.size()]).append(" ");
    ASSERT_EQ(makeInsertions("#pragma approx\nf() {" + body + "} {}", aroundBody()),
              " A \nf() { B " + body + " C } {}");
  }
}

TEST(Pragmas, RemovalMovesNoLineOfAnyText) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 2000; ++trial) {
    constexpr std::string_view kAlphabet = "R\"'()\\/*#{}<%>1a \n";
    const std::string source =
        randomText(random, kAlphabet, 20) + "\n#pragma approx" + randomText(random, kAlphabet, 20);
    ASSERT_EQ(std::ranges::count(removePragmas(source), '\n'), std::ranges::count(source, '\n'));
  }
}

TEST(Shell, SplitsAndQuotesAsShDoes) {
  std::mt19937 random(3);
  std::string line = R"(-I"my includes" "A=\"b c\"" "\n\\\$" a\ b "/usr/bin"/g++ "" )";
  Words quoted;
  for (int count = 0; count < 200; ++count)
    line += quoteWord(quoted.emplace_back(randomText(random, "a '\"\\$`*", 8))) + " ";

  const Words words = splitWords(line);
  std::string printed;
  for (const std::string& word : words) printed += word + "\n";
  EXPECT_EQ(printed,
            run({.arguments = {"sh", "-c", R"(printf '%s\n' )" + line}, .captureOutput = true}).output);
  EXPECT_EQ(Words(words.begin() + 6, words.end()), quoted);
}

TEST(Depfiles, EveryRuleGainsTheFiles) {
  EXPECT_EQ(withDependencies("a.o : a.cu \\\n    a.h\n\na.h:\nb.o : b.cu\n", {"/s/a b#$.json"}),
            "a.o : a.cu \\\n    a.h \\\n    /s/a\\ b\\#$$.json\n\na.h:\n"
            "b.o : b.cu \\\n    /s/a\\ b\\#$$.json\n\n/s/a\\ b\\#$$.json:\n");
}

TEST(Markers, ChangeWithTheFile) {
  const TemporaryDirectory directory;
  const Path file = directory.path() / "model.json";
  std::set<std::string> markers = {dependencyMarkers({file})};
  for (const char* contents : {"1", "2"}) {
    writeFile(file, contents);
    markers.insert(dependencyMarkers({file}));
  }
  EXPECT_EQ(markers.size(), 3U);
  EXPECT_TRUE(markers.begin()->starts_with("# 1 \"" + file.string() + "\"\n"));
}

} // namespace
} // namespace approxcc::nvcc
