#include "samples/fixtures.h"
#include "samples/gpu/recorded_calls.h"
#include "samples/gpu/statistics.h"

#include <approxcc/control.h>
#include <gtest/gtest.h>

namespace approxcc {
namespace {

std::string versionOne() {
  return readFile(APPROXCC_SOURCE_DIR "/test/unit/samples/statistics_version1.json");
}

TEST(Statistics, ReadsAndWritesVersionOne) {
  const std::vector<Statistics> regions = parseStatistics(versionOne());
  ASSERT_EQ(regions.size(), 1U);
  EXPECT_EQ(regions[0].calls.total(), 100U);
  EXPECT_EQ(regions[0].inputs[0].outside(), 7U);
  EXPECT_EQ(regions[0].outputs[0].sums.error("p99_rel"), 0.125);
  EXPECT_TRUE(regions[0].isOverBudget());
  EXPECT_EQ(printStatistics(regions), versionOne());
}

TEST(Statistics, NamesWhatIsWrongWithAFile) {
  const std::array<std::array<std::string, 3>, 6> cases = {{
      {R"("version": 1)", R"("version": 2)", "newer approxcc"},
      {R"("network": 90)", R"("network": -90)", "expected a count at regions[0].calls.network"},
      {R"("l2")", R"("l3")", "expected a metric at regions[0].outputs[0].metric"},
      {R"("error_norm": 0.5)", R"("error_norm": "nan")", "0 or more at regions[0].outputs[0].error_norm"},
      {"[929, 1]", "[9290, 1]", "their counts at regions[0].outputs[0].histogram"},
      {"[2, 0.75, 4]", "[2, 0.75]", "the outputs at regions[0].audited_calls[1]"},
  }};
  for (const auto& [good, bad, message] : cases) {
    std::string contents = versionOne();
    contents.replace(contents.find(good), good.size(), bad);
    EXPECT_MENTIONS(errorOf([&] { parseStatistics(contents); }), message);
  }
  const std::string contents = versionOne();
  for (std::size_t size = 0; size + 1 < contents.size(); size += 7)
    EXPECT_THROW(parseStatistics(contents.substr(0, size)), Error);
}

/// Of one call with a positive exact output.
ErrorSums sumsOf(double exact, double approximate) {
  const double error = std::abs(approximate - exact);
  unsigned bin = 0;
  while (ErrorSums::binStart(bin + 1) <= error / exact) ++bin;
  return {.count = 1,
          .errorNorm = error,
          .exactNorm = exact,
          .relativeSum = error / exact,
          .largestRelative = error / exact,
          .histogram = {{bin, 1}}};
}

TEST(ErrorSums, MergeInAnyOrderIntoEachMetric) {
  std::mt19937 random(1);
  std::lognormal_distribution<double> size(-6, 2);
  std::array<ErrorSums, 3> parts;
  std::vector<double> relative;
  double errorSquares = 0;
  double exactSquares = 0;
  for (std::size_t i = 0; i < 1000; ++i) {
    const double y = 2 + size(random);
    parts[i * i % 7 % 3].merge(sumsOf(y, 2));
    relative.push_back((y - 2) / y);
    errorSquares += (y - 2) * (y - 2);
    exactSquares += y * y;
  }
  std::ranges::sort(relative);
  for (const std::array<int, 3> order : {std::array{0, 1, 2}, std::array{2, 0, 1}}) {
    ErrorSums sums;
    for (const int part : order) sums.merge(parts[part]);
    EXPECT_NEAR(sums.error("l2"), std::sqrt(errorSquares / exactSquares), 1e-14);
    EXPECT_NEAR(sums.error("mean_rel"), std::reduce(relative.begin(), relative.end()) / 1000, 1e-14);
    EXPECT_EQ(sums.error("max_rel"), relative.back());
    EXPECT_GE(sums.error("p99_rel"), relative[989]);
    EXPECT_LE(sums.error("p99_rel"), relative[989] * 33 / 32);
  }
  for (const MetricTraits& each : regionMetrics()) EXPECT_EQ(ErrorSums().error(std::string(each.name)), 0);
}

TEST(ErrorSums, EachIsTheTailOrAThirdOfTheWorst) {
  ErrorSums sums;
  for (int i = 0; i < 999; ++i) sums.merge(sumsOf(1, 1.01));
  sums.merge(sumsOf(1, 1.02));
  EXPECT_NEAR(sums.error("each"), 0.01, 0.01 / 32);
  for (int i = 0; i < 1000; ++i) sums.merge(sumsOf(1, 1));
  sums.merge(sumsOf(1, 1.3));
  EXPECT_NEAR(sums.error("each"), 0.1, 1e-12);
}

TEST(RecordedCalls, WidenARangeButNotForStrays) {
  Region region = regionWith({"x0"});
  region.inputs[0].range = Range{0.1, 1, true};
  Statistics statistics{.name = "line", .calls = {.outside = 1000}, .outputs = {{}}};
  statistics.inputs = {{.name = "x0", .low = 0.1F, .high = 1, .least = 1.001, .greatest = 1e30}};
  for (unsigned i = 1; i <= 1000; ++i)
    statistics.outsideCalls.add({i, {i <= 3 ? 1e30 : 1 + (i / 1000.0), 1}});
  statistics.outsideCalls.add({1001, {-0.25, HUGE_VAL}});
  const RecordedCalls recorded(region, statistics);
  const Range range = *recorded.widened().inputs[0].range;
  EXPECT_EQ(std::tuple(range.low, range.high, range.logarithmic), std::tuple(0.1, 2.0, true));
  EXPECT_EQ(recorded.addedTo({}).table.rowCount(), 997U);
}

TEST(Shares, AreReadStrictly) {
  control::Shares shares;
  EXPECT_EQ(control::parseShares("50%, put = 0,a::b=1e-3", shares), "");
  EXPECT_EQ(shares, (control::Shares{{"*", 0.5}, {"put", 0}, {"a::b", 0.001}}));
  for (const char* list :
       {"nan", "1.5", "-0.1", "0x0", "put", "put=", "=1", "0,5", "0,", "1..0", "a=1,a=0", "%"}) {
    shares.clear();
    EXPECT_NE(control::parseShares(list, shares), "") << list;
  }
}

TEST(ModelFile, RefusesAnyChangeToVersionOne) {
  const std::string contents = readFile(APPROXCC_SOURCE_DIR "/test/unit/samples/statistics_version1.model");
  control::ModelFile model;
  ASSERT_EQ(control::parseModelFile(contents, model), "");
  EXPECT_EQ(model.words.back(), formula::kEnd);
  control::ModelFile again;
  ASSERT_EQ(control::parseModelFile(control::printModelFile(model), again), "");
  EXPECT_EQ(again.words, model.words);
  std::mt19937 random(1);
  for (std::size_t i = 0; i < contents.size(); ++i) {
    std::string changed = contents;
    changed[i] = static_cast<char>(changed[i] ^ (1 + (random() % 255)));
    EXPECT_NE(control::parseModelFile(changed, model), "") << i;
    EXPECT_NE(control::parseModelFile(contents.substr(0, i), model), "") << i;
  }
}

TEST(ModelFile, MustHoldAllThatAKernelWouldRead) {
  const control::ModelFile whole{.words = std::vector<unsigned>(12)};
  const control::Variant variant({.inputs = {"x"}, .boundsWord = 4, .listsWord = 12, .builtIn = whole});
  EXPECT_EQ(variant.misfitOf(whole), "");
  control::ModelFile changed = whole;
  changed.words[4 + 3] = 7; // The list's end.
  EXPECT_EQ(variant.misfitOf(changed), "it is damaged");
  changed = whole;
  changed.words[0] = formula::kAdd; // The exclusions start where the lists end.
  EXPECT_EQ(variant.misfitOf(changed), "it is damaged");
  changed.words.resize(5);
  EXPECT_EQ(variant.misfitOf(changed), "it is damaged");
}

TEST(Control, RefusesInAProgramBuiltWithoutIt) {
  std::string why;
  EXPECT_FALSE(set_mix("put", 0, &why));
  EXPECT_NE(why.find("--approx-control"), std::string::npos);
  EXPECT_EQ(stats("put").calls.total(), 0U);
}

} // namespace
} // namespace approxcc
