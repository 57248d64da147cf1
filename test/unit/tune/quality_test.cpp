#include "data_file.h"
#include "errors.h"
#include "formats/program_output.h"
#include "ir/measure.h"
#include "tune/quality/loss.h"

#include <llvm/Support/Format.h>
#include <llvm/Support/JSON.h>

#include <cmath>
#include <numeric>
#include <random>

namespace approxcc {
namespace {

using Numbers = std::vector<double>;
using Shape = std::vector<std::size_t>;

ProgramOutput saved(const std::string& name, std::string_view bytes, const std::string& type = "") {
  const TemporaryDirectory directory;
  writeFile(directory.path() / name, bytes);
  return readOutput(directory.path() / name, type);
}

template <class Type> std::string rawBytes(const Numbers& numbers) {
  const std::vector<Type> values(numbers.begin(), numbers.end());
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Type)};
}

Numbers numbersIn(std::string_view printed) { return parseStandardOutput(printed).values; }

// test/trainer/test_breakdown.py holds the trainer to the same file.
TEST(Measure, AgreesWithTheTrainer) {
  const llvm::json::Value cases = unwrap(llvm::json::parse(readFile(dataFile("metrics.json"))), "metrics");
  ASSERT_GT(cases.getAsArray()->size(), 10U);
  for (const llvm::json::Value& value : *cases.getAsArray()) {
    const llvm::json::Object& each = *value.getAsObject();
    const Numbers exact = numbersIn(*each.getString("exact"));
    const Numbers approximate = numbersIn(*each.getString("approximate"));
    for (const auto& [name, digits] : *each.getObject("errors")) {
      const double expected = numbersIn(*digits.getAsString()).front();
      const double error =
          measureError({parseMetric(name.str()), each.getNumber("floor")}, exact, approximate);
      EXPECT_TRUE(error == expected || std::abs(error / expected - 1) < 1e-12)
          << name.str() << " is " << error << ", not " << expected << ", for " << exact.size() << " values";
    }
  }
}

TEST(Measure, TakesMismatchForEachExactValue) {
  Numbers exact(1000), given(1000);
  exact[3] = exact[4] = exact[5] = exact[6] = given[6] = 1;
  EXPECT_EQ(measureError({.metric = Metric::Mismatch}, exact, given), 0.75);
}

TEST(Measure, GivesRmseAndPsnr) {
  const Numbers exact = {100, 50, 0, 10};
  const Numbers approximate = {103, 46, 0, 10};
  EXPECT_DOUBLE_EQ(measureError({Metric::Rmse}, exact, approximate), 2.5);
  EXPECT_EQ(formatQuality(Metric::Psnr, measureError({Metric::Psnr}, exact, approximate)), "32 dB");
  const double ofImage = measureError({.metric = Metric::Psnr, .peak = 255}, exact, approximate);
  EXPECT_EQ(formatQuality(Metric::Psnr, ofImage), "40.2 dB");
  EXPECT_LT(ofImage, parseBudgets("40 dB", Metric::Psnr).front());
  EXPECT_GT(ofImage, parseBudgets("41", Metric::Psnr).front());
}

TEST(Budgets, AreReadInTheirMetricsUnit) {
  EXPECT_EQ(parseBudgets("1%, 0.1 %,0.05,1%", Metric::L2), (Numbers{0.01, 0.001, 0.05}));
  EXPECT_EQ(parseBudgets("2,1e-3", Metric::MaxAbs), (Numbers{2, 0.001}));
  for (const auto& [metric, budget] :
       {std::pair(Metric::L1, "0.12345%"), {Metric::Psnr, "42.5dB"}, {Metric::Rmse, "0.3"}})
    EXPECT_EQ(spellBudget(metric, parseBudgets(budget, metric).front()), budget);
  const auto refusal = [](const char* list, Metric metric = Metric::L2) {
    return errorOf([&] { parseBudgets(list, metric); });
  };
  for (const char* list : {"", "1%,", "-1%", "0", "nan", "inf%", "abc", "1%%", "0,5%"})
    EXPECT_MENTIONS(refusal(list), "is not a positive number") << list;
  EXPECT_MENTIONS(refusal("5"), "write 5% or 500%");
  EXPECT_MENTIONS(refusal("40dB"), "--metric psnr");
  EXPECT_MENTIONS(refusal("1%", Metric::Psnr), "decibels");
  EXPECT_MENTIONS(refusal("1%", Metric::Rmse), "own unit");
  EXPECT_MENTIONS(errorOf([] { parseMetric("pnsr"); }), "psnr");
}

TEST(Output, ReadsArraysAndImagesAsNumPyAndPillowWriteThem) {
  Numbers expected(24);
  std::iota(expected.begin(), expected.end(), 0);
  const std::vector<std::tuple<std::string, Shape, double>> files = {
      {"half.npy", {2, 3, 4}, 0},    {"fortran.npy", {2, 3, 4}, 0},   {"complex.npy", {12, 2}, 0},
      {"fields.npy", {8, 3}, 0},     {"grey.png", {4, 6, 1}, 255},    {"wide.png", {4, 6, 1}, 65535},
      {"alpha.png", {2, 3, 4}, 255}, {"palette.png", {2, 4, 3}, 255}, {"colour.ppm", {2, 4, 3}, 255},
      {"wide.pgm", {4, 6, 1}, 65535}};
  for (const auto& [name, shape, peak] : files) {
    SCOPED_TRACE(name);
    const std::string bytes = readFile(dataFile(name));
    const ProgramOutput output = parseStandardOutput(bytes);
    EXPECT_EQ(output.values, expected);
    EXPECT_EQ(output.shape, shape);
    EXPECT_EQ(output.peak, peak);
    for (std::size_t size = 0; size < bytes.size(); size += 1 + (size / 8))
      EXPECT_NE(errorOf([&] { saved(name, bytes.substr(0, size)); }), "") << size;
    EXPECT_MENTIONS(errorOf([&] { saved(name, bytes.substr(0, bytes.size() - 1)); }), "cut short");
  }
  EXPECT_EQ(readOutput(dataFile("scalar.npy")).values, Numbers{0.25});
  EXPECT_EQ(numbersIn("P2\n# made by hand\n2 1\n15\n3 15\n"), (Numbers{3, 15}));
  EXPECT_EQ(numbersIn("P5 2 1 255\n\n "), (Numbers{'\n', ' '}));
}

TEST(Output, TakesARawTypeOnlyFromItsName) {
  std::mt19937 random(0);
  Numbers doubles(200);
  for (double& value : doubles) value = std::lognormal_distribution(0.0, 3.0)(random);
  Numbers floats = doubles;
  for (double& value : floats) value = static_cast<float>(value);
  EXPECT_EQ(saved("out.bin", rawBytes<float>(floats), "f32").values, floats);
  EXPECT_EQ(saved("out.bin", rawBytes<double>(doubles), "f64").values, doubles);
  EXPECT_EQ(saved("out.f32", rawBytes<double>(floats), "f64").values, floats);
  EXPECT_EQ(saved("out.I16", rawBytes<short>({-1, 2})).values, (Numbers{-1, 2}));
  EXPECT_EQ(saved("out.u8", "12").values, (Numbers{'1', '2'}));

  EXPECT_MENTIONS(errorOf([&] { saved("out.bin", rawBytes<float>(floats)); }), "add --output-type f32");
  EXPECT_MENTIONS(errorOf([&] { saved("out", rawBytes<double>(doubles)); }), "add --output-type f32");
  EXPECT_MENTIONS(errorOf([] { checkRawType("float"); }), "'float' is not one of f16, f32");
}

TEST(Output, NamesWhatIsWrong) {
  const auto refusal = [](const std::string& name, std::string_view bytes) {
    return errorOf([&] { saved(name, bytes); });
  };
  EXPECT_MENTIONS(errorOf([] { readOutput(dataFile("missing.csv")); }), "did not write");
  EXPECT_MENTIONS(errorOf([] { readOutput(dataFile("")); }), "not a regular file");
  EXPECT_MENTIONS(refusal("out.csv", ""), "out.csv is empty");
  EXPECT_MENTIONS(refusal("out.csv", "price,delta\n"), "holds no number");
  EXPECT_MENTIONS(refusal("out.f32", "12345"), "cut short");
  EXPECT_MENTIONS(refusal("out", "\xff\xd8\xff\xe0"), "JPEG");
  EXPECT_MENTIONS(refusal("out", "P5 99999999999 99999999999 255\n"), "the limit");
  std::string damaged = readFile(dataFile("grey.png"));
  damaged[45] ^= 1;
  EXPECT_MENTIONS(refusal("out.png", damaged), "IDAT");
}

TEST(Text, GivesTheSameNumbersHoweverTheyAreWritten) {
  using namespace std::string_literals;
  for (const std::string& printed : {
           "x1,l2\n0.25,-1500\n3,0.001\n"s,
           "\xef\xbb\xbf\"x\";\"y\"\r\n0,25;-1.500\r\n3;0,001\r\n"s,
           "0,25\t-1500,0\r3\t1,0E-3"s,
           "\"0.25\",\"-1,500\"\n\"3\",\"0.001\""s,
           "0.25,\"-1,500.0\"\n3,0.001"s,
           "0,25;-1 500,0\n3;0,001"s,
           "[[ 2.5e-01 -1.5e+03]\n [ 3. 1.e-03]]"s,
           " 0.25D+00-0.15D+04 3 .1D-02"s,
           R"({"a": 0x1p-2, "b_2": [-1.5E3, +3], "c": 1e-3})"s,
           "\x1b[1;32mprice\x1b[0m=0.25. Loss \xe2\x88\x92"
           "1500 on H100 after 3x, true error 0.001%"s,
           "2026-12-25T08:00:01.5Z v 13.0.88 /tmp/run.7/x 0x7ffd1000 5f3a9c01\n[8:00:02] 0.25 -1500 3 0.001"s,
       })
    EXPECT_EQ(numbersIn(printed), (Numbers{0.25, -1500, 3, 0.001})) << printed;
  EXPECT_EQ(numbersIn("\xff\xfe\x31\0\x2e\0\x35\0\r\0\n\0"s), Numbers{1.5});
  EXPECT_EQ(numbersIn("1,234.5\n2,5\n"), (Numbers{1, 234.5, 2, 5}));
  EXPECT_EQ(numbersIn("True false -Inf information"), (Numbers{1, 0, -HUGE_VAL}));
  EXPECT_TRUE(std::isnan(numbersIn("-nan(ind)").front()));
}

TEST(Text, ReadsTheSignsOfAccounts) {
  for (const char* printed : {"(12.5)", "12.5-", "net,12.5-,ok", "\"($12.50)\"", "-$12.5", "$(12.5)",
                              "(12.5%)", "12.5%- net", "-€12.5"})
    EXPECT_EQ(numbersIn(printed), Numbers{-12.5}) << printed;
  for (const char* printed : {"tensor(12.5)", "12.5-fold", "12.5 - ok", "(12.5 ms)", "$12.5", "12.5--"})
    EXPECT_EQ(numbersIn(printed), Numbers{12.5}) << printed;
}

TEST(Text, ReadsBackWhatPrintfWrites) {
  std::mt19937 random(1);
  for (const char* separator : {",", ", ", " ", "\t", ";", "\n", " | "})
    for (const char* pattern : {"%.17g", "%.16e", "%a", "%+25.17E"}) {
      Numbers numbers(40);
      std::string printed;
      for (double& number : numbers) {
        number = std::ldexp(std::normal_distribution()(random), static_cast<int>(random() % 140) - 70);
        printed += text("{0}{1}", llvm::format(pattern, number), separator);
      }
      EXPECT_EQ(numbersIn(printed), numbers) << printed;
    }
}

TEST(Loss, IsTheOneNumberOnTheLastLine) {
  EXPECT_EQ(parseLoss("epoch 1\n50%\rl2 loss: -2.5e-1\r\n\n"), -0.25);
  EXPECT_MENTIONS(errorOf([] { parseLoss(" \n"); }), "printed nothing");
  EXPECT_MENTIONS(errorOf([] { parseLoss("0.5\ndone"); }), "'done', holds 0 numbers");
  EXPECT_MENTIONS(errorOf([] { parseLoss("step 3 loss 0.5"); }), "holds 2 numbers");
  EXPECT_MENTIONS(errorOf([] { parseLoss("loss nan"); }), "not finite");
  EXPECT_EQ(parseLoss("tensor(0.25)"), 0.25);
  for (const char* unclear : {"loss (0.25)", "0.25-"})
    EXPECT_MENTIONS(errorOf([&] { parseLoss(unclear); }), "is unclear");
  EXPECT_EQ(lossIncrease(2, 2.5), 0.25);
  EXPECT_EQ(lossIncrease(-2, -1.5), 0.25);
  EXPECT_EQ(lossIncrease(2, 1), 0);
  EXPECT_EQ(lossIncrease(0, 0), 0);
  EXPECT_EQ(lossIncrease(0, 1), HUGE_VAL);
}

} // namespace
} // namespace approxcc
