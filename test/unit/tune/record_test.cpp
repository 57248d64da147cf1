#include "store/fixtures.h"
#include "support/error.h"
#include "tune/bench/run_report.h"
#include "tune/bench/trial_cache.h"
#include "tune/search/options.h"
#include "tune/search/summary.h"
#include "tune/table_bench.h"

#include <gtest/gtest.h>

namespace approxcc::tuning {
namespace {

std::string recordText() { return readFile(APPROXCC_SOURCE_DIR "/test/unit/tune/record_version1.json"); }

/// One region, with an option for each trial after the exact one, which takes 100.
Record recordOf(const std::vector<Truth>& trials) {
  Record record{.regions = {regionWith(100, std::vector(trials.size(), std::pair(1.0, 0.0)))},
                .trials = {{{kExact}, {.times = {100, 100, 100}}}}};
  for (const Truth& truth : trials)
    record.trials.push_back(
        {{record.trials.size()},
         {.ending = truth.ending, .times = {truth.time, truth.time}, .error = truth.error}});
  return record;
}

TEST(Choice, UsesOnlyTheMarginOfABudget) {
  Record record = recordOf({{10, 0.0091}, {20, 0.0089}, {30, 0.006}, {1, 0, Ending::Crashed}});
  EXPECT_EQ(bestTrial(record, 0.01), 2);
  record.margin = 0.7;
  EXPECT_EQ(bestTrial(record, 0.01), 3);
  EXPECT_EQ(bestTrial(record, 0.001), 0);
}

TEST(Choice, TiesGoToExactAndThenToTheSmallerError) {
  EXPECT_EQ(bestTrial(recordOf({{98.5, 0}}), 0.01), 0);
  EXPECT_EQ(bestTrial(recordOf({{97, 0}}), 0.01), 1);
  EXPECT_EQ(bestTrial(recordOf({{50, 0.005}, {50.2, 0.001}, {52, 0}}), 0.01), 2);
  Record noisy = recordOf({{90, 0}});
  noisy.trials[1].measurement.times = {80, 90, 105};
  EXPECT_EQ(bestTrial(noisy, 0.01), 0);
}

TEST(Choice, ASlowerTrialDoesNotWinByItsNoise) {
  Record record = recordOf({{50, 0.001}, {56, 0}});
  record.trials[2].measurement.times = {50, 56, 64};
  EXPECT_EQ(bestTrial(record, 0.01), 1);
}

TEST(Choice, ADisturbedExactRunHidesNoLargeGain) {
  Record record = recordOf({{1, 0.001}});
  record.trials[0].measurement.times = {220, 100};
  EXPECT_EQ(bestTrial(record, 0.01), 1);
}

TEST(Choice, ValidationVetoesButNeverPicksAnother) {
  Record record = recordOf({{10, 0.005}, {20, 0.001}});
  record.trials[1].measurement.validationError = 0.0099;
  EXPECT_EQ(choose(record, 0.01), (Choice{0.01, 1}));
  record.trials[1].measurement.validationError = 0.011;
  record.choices = {choose(record, 0.01)};
  EXPECT_EQ(record.choices[0], (Choice{0.01, 0, 1}));
  EXPECT_TRUE(tunedChoice(record, 0, "name").isHeldByBudget);
}

TEST(Choice, ASlowerValidationVetoesUnlessForced) {
  Record record = recordOf({{10, 0.005}});
  record.trials[1].measurement.validationSpeedUp = 0.97;
  EXPECT_EQ(choose(record, 0.01), (Choice{0.01, 1}));
  record.trials[1].measurement.validationSpeedUp = 0.85;
  record.choices = {choose(record, 0.01)};
  EXPECT_EQ(record.choices[0], (Choice{0.01, 0, 1}));
  EXPECT_EQ(tunedChoice(record, 0, "name").reason,
            "the tuner's choice was slower than the exact code on the --validate run");
  EXPECT_FALSE(tunedChoice(record, 0, "name").isHeldByBudget);
  record.isForced = true;
  EXPECT_EQ(choose(record, 0.01), (Choice{0.01, 1}));
}

TEST(Choice, TellsNoGainFromTooMuchError) {
  const auto exactChoice = [](const std::vector<Truth>& trials) {
    Record record = recordOf(trials);
    record.choices = {choose(record, 0.01)};
    return tunedChoice(record, 0, "name");
  };
  EXPECT_FALSE(exactChoice({{120, 0.001}}).isHeldByBudget);
  EXPECT_TRUE(exactChoice({{10, 0.05}}).isHeldByBudget);
  EXPECT_TRUE(exactChoice({{10, 0.05}, {120, 0.001}}).isHeldByBudget);
}

TEST(Choice, KeepsTheModelOfEveryTrialThatABudgetCanSelect) {
  std::mt19937 random(1);
  std::uniform_real_distribution uniform(0.001, 1.0);
  std::vector<Truth> trials(40);
  for (Truth& truth : trials) truth = {50 + (10 * uniform(random)), uniform(random)};
  Record record = recordOf(trials);
  for (std::size_t option = 1; option <= trials.size(); ++option)
    record.regions[0].options[option].setting = {lineModel().clone()};
  dropUnreachableModels(record);
  EXPECT_LT(
      std::ranges::count_if(record.regions[0].options, [](auto& each) { return !each.setting.isExact(); }),
      15);
  for (int step = 1; step < 300; ++step) {
    record.choices = {choose(record, step / 250.0)};
    EXPECT_NO_THROW(tunedChoice(record, 0, "name")) << step;
  }
}

TEST(Record, ReadsVersion1AndWritesItAgain) {
  Record record = parseRecord(recordText());
  EXPECT_EQ(record.gpu, "Simulator");
  EXPECT_EQ(record.regions.at(0).name, "drift");
  EXPECT_TRUE(tunedChoice(record, 0, "name").setting.model());
  record.trials.back().measurement.error = HUGE_VAL;
  record.trials.push_back({{1}, {.ending = Ending::TimedOut, .failure = "it \"hung\"\n"}});
  EXPECT_EQ(parseRecord(printRecord(record)), record);
}

TEST(Record, ReadsVersion2Whole) {
  const std::string contents = readFile(APPROXCC_SOURCE_DIR "/test/unit/tune/record_version2.json");
  const Record record = parseRecord(contents);
  EXPECT_EQ(record.trials.at(1).measurement.worstField, "column 'share'");
  EXPECT_EQ(printRecord(record), contents);
}

TEST(Record, DamageGivesAnErrorOrAUsableRecord) {
  const std::string whole = printRecord(parseRecord(recordText()));
  std::mt19937 random(1);
  int refused = 0;
  for (int attempt = 0; attempt < 400; ++attempt) {
    std::string damaged = whole;
    const std::size_t at = damaged.find_first_of("0123456789", random() % 3000);
    damaged.replace(at, random() % 2, std::array{"7", "-", "99999999999", "null", "[]"}.at(random() % 5));
    try {
      const Record record = parseRecord(damaged);
      EXPECT_FALSE(summarise(record).empty());
      tunedChoice(record, 0, "name");
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 50);
  EXPECT_THROW(parseRecord(R"({"version": 3})"), Error);
}

TEST(Measurement, OneHeldUpRunChangesLittle) {
  const Measurement measurement{.times = {10, 10.1, 9.9, 10, 50}};
  EXPECT_EQ(measurement.time(), 10);
  EXPECT_LT(measurement.timeNoise(), 0.1);
}

TEST(TrialCache, ServesOnlyWhileTheExactProgramKeepsItsPace) {
  const TemporaryDirectory directory;
  const Measurement trial{.times = {1, 2}, .error = 0.5};
  const Measurement failure{.ending = Ending::Crashed, .failure = "status 3"};
  const TrialCache first(directory.path(), {.times = {10, 10}});
  first.save("good", trial);
  first.save("bad", failure);
  writeFile(directory.path() / "damaged", "{");

  const TrialCache resumed(directory.path(), {.times = {10.2, 10.2}});
  EXPECT_EQ(resumed.find("good"), trial);
  EXPECT_EQ(resumed.find("bad"), failure);
  EXPECT_FALSE(resumed.find("damaged"));
  resumed.forgetFailures();
  EXPECT_FALSE(resumed.find("bad"));
  EXPECT_FALSE(TrialCache(directory.path(), {.times = {20, 20}}).find("good"));
}

TEST(RunReport, AddsUpProcessesAndCountsThoseThatDidNotFinish) {
  const TemporaryDirectory directory;
  writeFile(directory.path() / "trial-a", "name\nf 1\ng 2");
  writeFile(directory.path() / "time-a", "1000 2 0 0\nSome GPU\n");
  writeFile(directory.path() / "time-b", "500 1 3 0\nSome GPU\n");
  writeFile(directory.path() / "time-c", "");
  const RunReport report = readRunReport(directory.path());
  EXPECT_EQ(report.trials, std::set<std::string>{"name"});
  EXPECT_EQ(report.regions, (std::set<std::string>{"f 1", "g 2"}));
  EXPECT_EQ(report.totals.nanoseconds, 1500);
  EXPECT_EQ(report.totals.captured, 3);
  EXPECT_EQ(report.gpu, "Some GPU");
  EXPECT_EQ(report.unfinished, 1);
}

TEST(NetworkOptions, GiveDoubtABaselineAndLeaveOutWhatIsBeaten) {
  const TemporaryDirectory directory;
  const Region region = lineRegion(directory.path() / "line.cu");
  const Candidate plain = lineModel();
  Candidate dearer = plain;
  dearer.cost *= 2;
  Candidate doubting = plain;
  doubting.doubt = Doubt{};
  doubting.exactShare = 0.01;
  doubting.cost += (1 - std::pow(0.99, 32)) * region.exactCost;

  RegionSpace space = exactSpace(region, "key", "line");
  for (int again = 0; again < 2; ++again)
    addOptions(space, region,
               *networkTechnique().asFit({.candidates = {dearer.clone(), plain.clone(), doubting.clone()}}),
               true, {});
  // Plain, its three fixed shares, doubt and its baseline, each in place and deferred.
  ASSERT_EQ(space.options.size(), 1 + (2 * 6));
  const auto deferred =
      std::ranges::find(space.options, "linear at 0.2%, 1.0% exact by doubt, deferred", &Option::label);
  ASSERT_NE(deferred, space.options.end());
  EXPECT_NEAR(deferred->cost, plain.cost + (0.01 * region.exactCost), 1);
  const auto baseline = std::ranges::find(space.options, deferred->arithmetic, &Option::baselineOf);
  ASSERT_NE(baseline, space.options.end());
  EXPECT_EQ(baseline->setting.model()->exactWarps, 0.01);
  EXPECT_FALSE(baseline->setting.model()->hasDoubt());
}

} // namespace
} // namespace approxcc::tuning
