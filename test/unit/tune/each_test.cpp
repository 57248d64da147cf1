#include "data_file.h"
#include "errors.h"
#include "tune/bench/targets.h"
#include "tune/quality/reference.h"

namespace approxcc {
namespace {

double errorBetween(ProgramOutput exact, ProgramOutput trial, std::optional<double> floor = {}) {
  return Reference(std::move(exact), {Metric::Each, floor}).compare(std::move(trial)).error;
}

double errorOfText(std::string_view exact, std::string_view trial) {
  return errorBetween(parseStandardOutput(exact), parseStandardOutput(trial));
}

template <class Number> ProgramOutput raw(const std::vector<Number>& numbers, const std::string& type) {
  return parseStandardOutput({reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)},
                             type);
}

std::string wholeNumbers(int count, int first) {
  std::string lines;
  for (int i = 0; i < count; ++i) lines += text("{0}\n", first + i);
  return lines;
}

TEST(Each, IsTheDefaultForAResultAlone) {
  EXPECT_EQ(measureOf({.output = "-"}).metric, Metric::Each);
  EXPECT_EQ(measureOf({.output = "-"}).floor, std::nullopt);
  EXPECT_EQ(measureOf({.output = "-", .metric = "l2"}).metric, Metric::L2);
  EXPECT_NE(measureOf({.quality = "true"}).metric, Metric::Each);
}

TEST(Each, LetsNoLargeValueHideTheErrorOfASmallOne) {
  EXPECT_NEAR(errorOfText("1000.000000\n0.010000\n", "1000.000000\n0.015001\n"), 0.5, 1e-6);
}

TEST(Each, ForgivesTheLastPrintedDigitAndNoMore) {
  EXPECT_EQ(errorOfText("0.07\n9.98\n", "0.08\n9.99\n"), 0);
  EXPECT_NEAR(errorOfText("0.07\n9.90\n", "0.07\n9.99\n"), 0.08 / 9.9, 1e-6);
  EXPECT_EQ(errorOfText("1.23e+08\n4.56E-07\n", "1.24e+08\n4.55E-07\n"), 0);
  EXPECT_NEAR(errorOfText("1.23e+08\n9.00e-07\n", "1.23e+08\n9.03e-07\n"), 0.02 / 9, 1e-6);
  EXPECT_EQ(errorOfText("a;0,25\nb;1,50\n", "a;0,26\nb;1,49\n"), 0);
  EXPECT_NEAR(errorOfText("0x1.8p+0\n", "0x1.9p+0\n"), 1.0 / 24, 1e-9);
}

TEST(Each, TakesTheDigitsOfTheWholeFieldInBothRuns) {
  EXPECT_NEAR(errorOfText("0.5\n0.123456\n", "0.6\n0.123456\n"), 0.2, 1e-4);
  EXPECT_NEAR(errorOfText("0.5\n", "0.550001\n"), 0.1, 1e-6);
  EXPECT_EQ(errorOfText("mean 0.5\ntotal 0.123456\n", "mean 0.6\ntotal 0.123456\n"), 0);
}

TEST(Each, KeepsEachNumbersDigitsWhenOthersAreIgnored) {
  const Reference reference(parseStandardOutput("took 0.123456\nmean 0.5\n"), {Metric::Each},
                            Ignored({"took"}));
  EXPECT_EQ(reference.compare(parseStandardOutput("took 7.654321\nmean 0.6\n")).error, 0);
}

TEST(Each, ForgivesALevelButNoCode) {
  EXPECT_EQ(errorOfText(wholeNumbers(each::kMostCodes + 1, 1), wholeNumbers(each::kMostCodes + 1, 2)), 0);
  EXPECT_EQ(errorOfText(wholeNumbers(each::kMostCodes, 1), wholeNumbers(each::kMostCodes, 2)), 1);
  EXPECT_EQ(errorOfText("P2 2 1 255 4 200", "P2 2 1 255 5 199"), 0);
  EXPECT_EQ(errorOfText("P2 2 1 255 4 200", "P2 2 1 255 6 200"), 0.25);
  EXPECT_EQ(errorOfText("P2 2 1 7 4 2", "P2 2 1 7 5 2"), 0.25);
}

TEST(Each, ForgivesTheLastBitOfAnArraysType) {
  const float next = std::nextafter(1.0F, 2.0F);
  EXPECT_EQ(errorBetween(raw<float>({1}, "f32"), raw<float>({next}, "f32")), 0);
  EXPECT_GT(errorBetween(raw<double>({1}, "f64"), raw<double>({next}, "f64")), 1e-7);
  const ProgramOutput halves = readOutput(dataFile("half.npy"));
  ProgramOutput rounded = halves;
  for (double& value : rounded.values) value *= 1 + 0x1p-11;
  EXPECT_EQ(errorBetween(halves, rounded), 0);
}

TEST(Each, NamesTheFloorOfAFieldThatReachesZero) {
  const ProgramOutput exact =
      parseStandardOutput("x,y\n1.0,-4.000000\n2.0,0.000000\n3.0,2.000000\n4.0,8.000000\n");
  ProgramOutput trial = exact;
  trial.values[3] = 0.4;
  EXPECT_NEAR(errorBetween(exact, trial), 0.1, 1e-6);
  EXPECT_NEAR(errorBetween(exact, trial, 0.8), 0.5, 1e-5);
  EXPECT_MENTIONS(Reference(exact, {Metric::Each}).notes().at(0), "a floor of 4 for column 'y';");
  EXPECT_TRUE(Reference(exact, {Metric::Each, 0.8}).notes().empty());
}

TEST(Each, LetsNoInputsInARawFileRaiseTheFloor) {
  const auto file = [](double factor) {
    std::vector<double> numbers;
    for (int i = 1; i <= 20; ++i)
      numbers.insert(numbers.end(), {100, 200, factor * (i % 2 == 0 ? 0.01 : -0.01)});
    return raw(numbers, "f64");
  };
  EXPECT_NEAR(errorBetween(file(1), file(1.5)), 0.5, 1e-9);
}

} // namespace
} // namespace approxcc
