#include "formats/csv_number.h"
#include "samples/fixtures.h"
#include "samples/random.h"

#include <llvm/Support/Format.h>

#include <algorithm>
#include <cmath>

namespace approxcc {
namespace {

const std::vector<std::string> kNames = {"t", "rate"};

std::string errorIn(std::string_view contents) {
  return errorOf([&] { inputsIn(contents, kNames); });
}

std::string asUtf16(std::string_view ascii, bool isBigEndian) {
  std::string bytes;
  for (const char character : ascii)
    bytes += isBigEndian ? std::string{'\0', character} : std::string{character, '\0'};
  return bytes;
}

TEST(Csv, FormsOfOneTableReadTheSame) {
  const std::string clean = "t,rate\n0.75,2\n-1.5,0.002\n";
  for (const std::string& form : std::vector<std::string>{
           clean,
           "t,rate\r0.75,2\r-1.5,0.002",
           "\xef\xbb\xbft;rate\r\n0,75;2\r\n;\r\n-1,5;0,002\r\n\x1a",
           "sep=;\nt;rate;\n0,75;2;\n-1,5;2,0E-3;\n",
           "t,rate\n\"0,75\",2\n\"-1,5\",\"0,002\"\n",
           "Effect of t on rate\n\nmade in 2020\n RATE \t T\n2\t0.75\n\n0.002\t-1.5\n",
           "t and rate\n# t rate\n  7.5D-01   2.0d0\n -1.5D+00   2.0D-3\n",
           ",t,note,rate\n0,0.75,\"a, \"\"b\"\"\nc\",2\n1,-1.5,6\" nail,.002\n",
           "\"t\", \"rate\"\n+0.75, 2.\n# a comment, with a comma\n\"t\", \"rate\"\n\u22121.5, 2e-3\n",
           "id|t|rate|note\n#1|0.75|2\n#2|-1.5|0.002|caf\xe9\n",
           "\xff\xfe" + asUtf16(clean, false),
           "\xfe\xff" + asUtf16(clean, true),
           "```csv\n" + clean + "```\n",
           std::string("kind,t,rate\ntotal,0.75,2\npa\0rt,-1.5,0.002", 41),
       })
    EXPECT_EQ(inputsIn(form, kNames), (Rows{{0.75, 2}, {-1.5, 0.002}})) << form;
}

TEST(Csv, Utf16NeedsItsMarkAndAllItsBytes) {
  for (const bool isBigEndian : {false, true})
    EXPECT_MENTIONS(errorIn(asUtf16("t,rate\n1,2\n", isBigEndian)), "UTF-16 without a byte order mark");
  EXPECT_MENTIONS(errorIn("\xff\xfe" + asUtf16("t,rate\n1,2", false) + "5"), "cut short");
}

TEST(Csv, NamesMatchWhateverTheirSpacing) {
  const std::vector<std::string> names = {"in[i + 1]", "a[at(i, j)]"};
  EXPECT_EQ(inputsIn("in[i+1],a[at(i,j)]\n1,2\n", names), (Rows{{1, 2}}));
  EXPECT_EQ(inputsIn("a[ at(i, j) ] in[i + 1]\n2 1\n", names), (Rows{{1, 2}}));
}

TEST(Csv, CaseMattersOnlyWhereItTellsColumnsApart) {
  EXPECT_EQ(inputsIn("T,t\n1,2\n", {"t", "T"}), (Rows{{2, 1}}));
  EXPECT_EQ(inputsIn("T,t\n1,2\n", {"t"}), (Rows{{2}}));
  EXPECT_MENTIONS(errorOf([] { inputsIn("T,u\n1,2\n", {"t", "T"}); }), "missing column 't'");
}

TEST(Csv, ErrorsNameTheirCause) {
  for (const auto& [contents, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "empty"},
           {"t,rate\n\n", "no rows"},
           {"1,2\n3,4\n", "header row that names the columns t, rate"},
           {"t,speed\n1,2\n", "missing column 'rate'; the file has 't', 'speed'"},
           {"t,rate,rate\n1,2,3\n", "columns 2 and 3 are both named 'rate'"},
           {"t,rate\n1,2\n\n3,soon\n", "row 4, column 2 ('rate'): 'soon' is not a number"},
           {"t,rate\n#N/A,2\n", "row 2, column 1 ('t')"},
           {"t,rate\n1,\n", "row 2, column 2 ('rate'): the cell is empty"},
           {"t,rate\n1\n", "row 2, column 2 ('rate'): the row ends before it"},
           {"t,rate\n0,75,0,2\n", "row 2 is ambiguous"},
           {"n t rate\n1 2\n", "row 2 is ambiguous"},
           {"t,rate,note\n1,2,\"open\n3,4,x\n", "row 2, column 3: the quote is never closed"},
           {"t\trate\n1,234\t2\n", "row 2, column 1 ('t'): '1,234' is ambiguous"},
           {"t;rate\n1,234;2\n0.5;1\n", "'1,234' is ambiguous"},
           {"t;rate\n1.234;2\n0,5;1\n", "'1.234' is ambiguous"},
           {"PK\3\4", "save the table as CSV"},
           {std::string("\177ELF\2\1\0", 7), "neither"},
           {std::string("t,rate\n1,2e1\0x", 14), "is not a number"},
           {"id,t,rate\na,1,2\nb,3,4\nTotal:,4,6\n", "row 4 sums up"},
           {std::string(3 << 20, 't'), "row 1 is longer than"},
       })
    EXPECT_MENTIONS(errorIn(contents), cause);
}

TEST(Csv, OtherCellsSettleWhatAMarkMeans) {
  EXPECT_EQ(inputsIn("t\trate\n1,125\t2\n0,5\t1\n", kNames), (Rows{{1.125, 2}, {0.5, 1}}));
  EXPECT_EQ(inputsIn("t;rate\n1,125;2\n", kNames), (Rows{{1.125, 2}}));
  EXPECT_EQ(inputsIn("t,rate\n1.125,2\n", kNames), (Rows{{1.125, 2}}));
  EXPECT_EQ(inputsIn("t\n0,5\n", {"t"}), (Rows{{0.5}}));
}

TEST(Csv, Numbers) {
  for (const auto& [cell, value] : std::vector<std::pair<std::string, double>>{{"1,234.5", 1234.5},
                                                                               {"1.234,5", 1234.5},
                                                                               {"1 234,5", 1234.5},
                                                                               {"1'234'567", 1234567},
                                                                               {"1.234.567", 1234567},
                                                                               {"1.5-100", 1.5e-100},
                                                                               {"0x1.8p1", 3},
                                                                               {"TRUE", 1},
                                                                               {"-Infinity", -HUGE_VAL},
                                                                               {"+inf", HUGE_VAL},
                                                                               {"1e999", HUGE_VAL},
                                                                               {"1e-999", 0}})
    EXPECT_EQ(parseNumber(cell).value_or(CellNumber{.value = -7}).value, value) << cell;
  EXPECT_TRUE(std::isnan(parseNumber("NaN")->value));
  for (const char* cell :
       {".", "-", "--1", "1e", "1 2", "1,2,3", "12,34.5", "5%", "2020-100", "1.2.2020", "3 m", "e5"})
    EXPECT_FALSE(parseNumber(cell)) << cell;
}

TEST(Csv, AnEmptyOutputIsUnwrittenAndNanIsAResult) {
  const TemporaryFile file("a,out:a\n1,\n2,nan\n");
  const Table table = readUserSamples(file.path(), regionWith({"a"}, {"a"})).table;
  EXPECT_TRUE(isUnwritten(table.row(0)[1]));
  EXPECT_TRUE(std::isnan(table.row(1)[1]) && !isUnwritten(table.row(1)[1]));
}

TEST(Csv, RandomTablesSurviveRandomDialects) {
  Random random(1);
  for (int round = 0; round < 100; ++round) {
    const char separator = ",;\t |"[random.below(5)];
    const bool hasDecimalCommas = separator != ',' && random.below(2) == 0;
    const std::string lineEnd = std::vector{"\n", "\r\n", "\r", "\n\n"}[random.below(4)];
    std::string contents = text("rate{0}extra{0}t{1}", separator, lineEnd);
    // Some files span several chunks.
    Rows expected(round % 10 == 0 ? 3000 : 5);
    for (std::vector<double>& row : expected) {
      row = {std::ldexp(random.unit() - 0.5, static_cast<int>(random.below(200)) - 100), random.unit()};
      std::string line = text("{1}{0}\"a{0}b\"{0}{2}", separator, llvm::format("%.17g", row[1]),
                              llvm::format("%.17e", row[0]));
      if (hasDecimalCommas) std::ranges::replace(line, '.', ',');
      contents += line + lineEnd;
    }
    if (const auto form = random.below(6); form < 2)
      contents = (form == 0 ? "\xfe\xff" : "\xff\xfe") + asUtf16(contents, form == 0);
    ASSERT_EQ(inputsIn(contents, kNames), expected) << "round " << round;
  }
}

TEST(Csv, TruthValuesAreWholeCells) {
  EXPECT_EQ(inputsIn("t,rate\nTRUE,False\n", kNames), (Rows{{1, 0}}));
  for (const std::string cell : {"truefalse", "2true", "false.5", "1etrue"})
    EXPECT_MENTIONS(errorIn("t,rate\n1," + cell + "\n"), "'" + cell + "' is not a number");
}

TEST(Csv, DamageGivesRowsOrAnError) {
  Random random(2);
  const std::string alphabet = "\",;\t\n\r #[(.-e1\\\xc2\xff";
  int refused = 0;
  for (int round = 0; round < 1000; ++round) {
    std::string contents = "title\nt,rate,note\n0.5,1e3,\"a\"\n1,2,b\n";
    for (int i = 0; i < 3; ++i)
      contents[random.below(contents.size())] = alphabet[random.below(alphabet.size())];
    refused += errorIn(contents).empty() ? 0 : 1;
  }
  EXPECT_GT(refused, 100);
  EXPECT_LT(refused, 1000);
}

TEST(Csv, ALongFileIsThinnedEvenlyAndKeepsItsExtremes) {
  constexpr int kRows = 1'300'000;
  std::string contents = "i,return\n";
  for (int i = 0; i < kRows; ++i) contents += std::to_string(i) + ",0\n";
  const Samples samples = readUserSamples(TemporaryFile(contents).path(), regionWith({"i"}));
  ASSERT_EQ(samples.boundaryRows, 2U);
  ASSERT_EQ(samples.table.rowCount(), 2U + (1 << 20));
  EXPECT_EQ(samples.table.row(0)[0], 0);
  EXPECT_EQ(samples.table.row(1)[0], kRows - 1);
  double sum = 0;
  for (const double cell : samples.table.cells()) sum += cell;
  EXPECT_NEAR(sum / (1 << 20), kRows / 2.0, 1000);
}

TEST(Csv, AFilePastTheLimitIsRefusedUnread) {
  const TemporaryFile file("t,rate\n");
  std::filesystem::resize_file(file.path(), std::uintmax_t{17} << 30);
  EXPECT_MENTIONS(errorOf([&] { readUserSamples(file.path(), regionWith(kNames)); }), "16 GiB");
}

} // namespace
} // namespace approxcc
