#include "ir/formula.h"

#include "technique/examples.h"
#include "technique/recheck.h"

#include <gtest/gtest.h>

namespace approxcc {
namespace {

Formula parsed(const char* tokens) { return unwrap(json::parse<Formula>(tokens), "not a formula"); }

double valueOf(const char* tokens, std::vector<double> inputs) {
  return formula::evaluate(parsed(tokens).words().data(), [&](unsigned index) { return inputs[index]; });
}

TEST(Formula, ComputesInTheTypeOfEachStep) {
  EXPECT_EQ(valueOf(R"(["in0", "in1", "-", 3, "/"])", {7, 1}), 2);
  EXPECT_EQ(valueOf(R"(["in0", 0.1, "=="])", {0.1F}), 0);
  EXPECT_EQ(valueOf(R"(["in0", 0.1, "==f"])", {0.1F}), 1);
  EXPECT_EQ(valueOf(R"([10, "in0", 1, 2, "?", "-"])", {0}), 8);
  EXPECT_EQ(valueOf(R"([1, 2, 3, 4, 5, 6, "-", "-", "-", "-", "-"])", {}), -3);
  for (const double index : {-1.0, 0.0, 1.0, 33.5, 64.0, std::nan("")})
    EXPECT_EQ(valueOf(R"(["in0", "absent:0000000100000002"])", {index}), index == 0 || index == 33.5 ? 0 : 1);
}

TEST(Formula, ReadsWell) {
  const std::vector<std::string> names = {"x", "y"};
  EXPECT_EQ(describeFormula(parsed(R"([1, "in0", "<", "in0", "in1", "-", 2, "<=", "minf"])"), names),
            "1 < x and (x - y) <= 2");
  EXPECT_EQ(describeFormula(parsed(R"([301.56211, "in0", "<", "in0", 301.56239, "<", "minf"])"), names),
            "301.5621 < x and x < 301.5624");
}

TEST(Formula, RandomTokensAreRefusedOrRunWithinTheirWords) {
  const std::vector<json::Value> tokens = {
      "in0", "in1", "in2", 1.5, -2, "+f", "<", "?", "abs", "&", "absentf:0000ffff"};
  std::mt19937 random(1);
  int whole = 0;
  for (int round = 0; round < 20000; ++round) {
    json::Array list;
    for (auto count = random() % 8; count != 0; --count) list.push_back(tokens[random() % tokens.size()]);
    const std::string written = text("{0}", json::Value(std::move(list)));
    const Formula formula = parsed(written.c_str());
    EXPECT_EQ(text("{0}", toJSON(formula)), written);
    if (!formula.isWhole(2)) continue;
    ++whole;
    formula::evaluate(formula.words().data(), [](unsigned index) { return std::array{1.0, 2.0}.at(index); });
    const Formula::Step& last = formula.steps.back();
    if (!formula.operands().empty()) {
      EXPECT_TRUE(std::ranges::equal(Formula::of(last.operation, last.isNarrow, formula.operands()).steps,
                                     formula.steps, {}, &Formula::Step::operation,
                                     &Formula::Step::operation));
    }
  }
  EXPECT_GT(whole, 1000);
}

TEST(Exclusions, SendCallsToTheExactCode) {
  const Candidate plain = lineCandidate();
  Candidate guarded = plain;
  guarded.exclusions = {parsed(R"(["in0", 0.5, "==f"])"), parsed(R"(["in0", -0.5, "<f"])")};
  const Region region = regionFor(plain);
  const Emulator emulate = guarded.emulator(region);
  EXPECT_FALSE(emulate(std::array{0.5}));
  EXPECT_FALSE(emulate(std::array{-0.75}));
  EXPECT_EQ(emulate(std::array{0.25}), plain.emulator(region)(std::array{0.25}));
}

TEST(Compare, CountsADeclinedCallWithNoErrorAndLeavesOutWhatWasNotWritten) {
  const Candidate line = lineCandidate();
  const Region region = regionFor(line);
  const double given = line.emulator(region)(std::array{0.0})->front();
  Table calls({"x0", "y"});
  for (const auto& call : {std::array{0.0, 3.0}, {7.0, 4.0}, {0.0, kUnwritten}}) calls.append(call);
  const Compared compared = compare(region, line, calls, 0, 3).front();
  EXPECT_EQ(compared.exact, (std::vector{3.0, 4.0}));
  EXPECT_EQ(compared.given, (std::vector{given, 4.0}));
}

TEST(Change, IsAddedToItsInputAndMeasuredAlone) {
  Candidate change = lineCandidate();
  const Region region = regionFor(change);
  const double step = change.emulator(region)(std::array{0.5})->front();
  change.changeOf = {0};
  EXPECT_EQ(change.emulator(region)(std::array{0.5})->front(), 0.5 + step);
  Table calls({"x0", "y"});
  calls.append(std::array{0.5, 0.5 + (2 * step)});
  EXPECT_DOUBLE_EQ(compare(region, change, calls, 0, 1).front().error(), 0.5);
}

TEST(Change, ThatCancelsItsInputIsMeasuredAgainstWhatIsLeft) {
  Candidate change = lineCandidate();
  change.changeOf = {0};
  Region region = regionFor(change);
  // The model adds 3/8 and leaves 1/16. That is 1/128 too little: 2% of the change, and a ninth of the sum.
  Table calls({"x0", "y"});
  calls.append(std::array{-5.0 / 16, 9.0 / 128});
  for (const Metric metric : {Metric::Each, Metric::MaxRel, Metric::L2}) {
    region.outputs.front().metric = metric;
    EXPECT_NEAR(compare(region, change, calls, 0, 1).front().error(), 1.0 / 9, 1e-5) << nameOf(metric);
  }
  region.outputs.front().metric = Metric::MaxRel;
  region.floor = 0.25;
  EXPECT_NEAR(compare(region, change, calls, 0, 1).front().error(), 1.0 / 32, 1e-5);
}

} // namespace
} // namespace approxcc
