#include "support/error.h"
#include "technique/table/grid.h"
#include "tune/random_program.h"
#include "tune/search/proposals.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace approxcc::tuning {
namespace {

const std::vector<std::pair<double, double>> kNetworks = {{3, 0.05}, {5, 0.008}, {9, 0.002}, {20, 0.0004}};

/// Times are as estimated, and errors add as independent ones do.
std::function<Truth(const Mix&)> asEstimated(const Space& space, std::vector<double> amplifications = {}) {
  amplifications.resize(space.size(), 1);
  return [&space, amplifications](const Mix& mix) {
    Truth truth{.time = 10};
    for (std::size_t region = 0; region < mix.size(); ++region) {
      const Option& option = space[region].options[mix[region]];
      truth.time += option.cost;
      truth.error = std::hypot(truth.error, amplifications[region] * option.error);
    }
    return truth;
  };
}

TEST(Search, ApproximatesTheHeavySparesTheCheapAndTightensTheAmplified) {
  const Space space = {regionWith(1000, kNetworks), regionWith(2, kNetworks), regionWith(400, kNetworks)};
  const Record record =
      TableBench(asEstimated(space, {0.5, 1, 15})).tune({.regions = space}, {.budgets = {0.01, 0.1, 1e-4}});
  EXPECT_EQ(chosenMix(record, 0), (Mix{2, 0, 4}));
  EXPECT_EQ(chosenMix(record, 1), (Mix{1, 0, 3}));
  EXPECT_EQ(chosenMix(record, 2), (Mix{0, 0, 0}));
  EXPECT_LE(record.trials.size(), 125 / 4);
}

TEST(Search, FindsNearlyTheBestOfRandomProgramsInFewTrials) {
  constexpr unsigned kPrograms = 100;
  for (const std::size_t regionCount : {2, 3}) {
    unsigned nearBest = 0;
    for (unsigned seed = 0; seed < kPrograms; ++seed) {
      const RandomProgram program(seed, regionCount);
      const Record record =
          TableBench(program, 0.005, seed).tune({.regions = program.space}, {.budgets = {0.01}});
      const Truth chosen = program(chosenMix(record));
      const double loss = chosen.time / program.bestTime(0.009);
      EXPECT_LE(chosen.error, 0.009) << seed;
      EXPECT_LE(chosen.time, program(Mix(regionCount, kExact)).time) << seed;
      EXPECT_LE(record.trials.size(), std::pow(9, regionCount) / 4) << seed;
      nearBest += loss <= 1.05 ? 1 : 0;
    }
    EXPECT_GE(nearBest, 95) << regionCount;
  }
}

/// A record of one region, with an option for each trial that it made.
Record triedPart(Record record) {
  std::vector<Option> options;
  for (MeasuredMix& trial : record.trials) {
    options.push_back(record.regions.at(0).options[trial.mix[0]]);
    trial.mix = {options.size() - 1};
  }
  record.regions[0].options = options;
  return record;
}

TEST(Search, FindsNearlyTheBestOfRecordedTrialsInAQuarterOfThem) {
  std::size_t recordCount = 0;
  for (const Path& file :
       std::filesystem::directory_iterator(APPROXCC_SOURCE_DIR "/test/unit/tune/exhaustive")) {
    const Record whole = triedPart(loadRecord(file));
    const auto recorded = [&](const Mix& mix) {
      const Measurement& found = whole.trials[mix[0]].measurement;
      return Truth{found.time(), found.error, found.ending};
    };
    for (const double budget : {0.001, 0.003, 0.01, 0.03, 0.3}) {
      const Record record = TableBench(recorded).tune(whole, {.budgets = {budget}});
      EXPECT_LE(recorded(chosenMix(record)).time, 1.05 * recorded({bestTrial(whole, budget)}).time)
          << file << budget;
      EXPECT_LE(4 * record.trials.size(), whole.trials.size()) << file << budget;
    }
    ++recordCount;
  }
  EXPECT_GT(recordCount, 0);
}

TEST(Search, NoiseAloneNeverBeatsTheExactProgram) {
  const Space space = {regionWith(50, kNetworks, {"a", "b"}), regionWith(50, kNetworks)};
  unsigned approximated = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    const auto slightlySlower = [](const Mix& mix) {
      return Truth{1 + (0.02 * static_cast<double>(approximatedCount(mix)))};
    };
    approximated += TableBench(slightlySlower, 0.03, seed)
                        .tune({.regions = space}, {.budgets = {0.01}})
                        .choices[0]
                        .trial != 0;
  }
  EXPECT_EQ(approximated, 0);
}

TEST(Search, GivesUpALittleForDataThatLeavesTheDomainAndNoMore) {
  Space space = {regionWith(1000, {{5, 0.001}}, {"in place", "deferred"})};
  space[0].options[1].setting.isDeferred = false;
  space[0].options[2].setting.isDeferred = true;
  const auto chosenWith = [&](double deferredTime, double strayTimeInPlace) {
    const auto truth = [&](const Mix& mix) {
      return std::to_array<Truth>(
          {{.time = 1000},
           {.time = 10, .error = 0.001, .strayTime = strayTimeInPlace},
           {.time = deferredTime, .error = 0.001, .strayTime = deferredTime + 10}})[mix[0]];
    };
    return chosenMix(TableBench(truth).tune({.regions = space}, {.budgets = {0.01}}))[0];
  };
  EXPECT_EQ(chosenWith(10.4, 280), 2);
  EXPECT_EQ(chosenWith(10.6, 280), 1);
  EXPECT_EQ(chosenWith(10.4, 20), 1);
}

TEST(Search, KeepsCallsInPlaceWhereDeferringThemIsNoFasterAndFragile) {
  Space space(2, regionWith(10, {{5, 0.001}}, {"in place", "deferred"}));
  for (RegionSpace& region : space) {
    region.options[2].setting = region.options[1].setting;
    region.options[1].setting.isDeferred = false;
    region.options[2].setting.isDeferred = true;
    region.options[2].cost = region.options[1].cost + 0.5;
  }
  // In place, they fall short of their estimates, which makes deferring look promising.
  const auto truth = [](const Mix& mix) {
    const double time = 20 - (4 * static_cast<double>(approximatedCount(mix)));
    return Truth{.time = time, .error = 0.001, .strayTime = llvm::is_contained(mix, 2) ? 24 : time + 2};
  };
  EXPECT_EQ(chosenMix(TableBench(truth).tune({.regions = space}, {.budgets = {0.01}})), (Mix{1, 1}));
}

TEST(Search, TriesAnotherTechniqueWhenTheCheapestFallsShortOfItsEstimate) {
  Space space = {regionWith(100, {{3, 0.001}, {30, 0.001}})};
  space[0].options[2].setting = {std::make_shared<table::Grid>()};
  const auto truth = [](const Mix& mix) { return Truth{.time = std::array{100.0, 70.0, 30.0}[mix[0]]}; };
  EXPECT_EQ(chosenMix(TableBench(truth).tune({.regions = space}, {.budgets = {0.01}})), Mix{2});
}

TEST(Search, SkipsOptionsThatFail) {
  const Space space = {regionWith(1000, kNetworks), regionWith(1000, kNetworks)};
  for (const Ending ending : {Ending::BuildFailed, Ending::Crashed, Ending::TimedOut, Ending::BadOutput})
    for (const std::size_t broken : {1, 2}) {
      const auto truth = [&](const Mix& mix) {
        return mix[0] == broken ? Truth{.ending = ending} : asEstimated(space)(mix);
      };
      const double budget = broken == 1 ? 0.2 : 0.02;
      const Record record = TableBench(truth).tune({.regions = space}, {.budgets = {budget}});
      EXPECT_EQ(chosenMix(record), (Mix{broken + 1, broken}));
      EXPECT_TRUE(
          std::ranges::any_of(record.trials, [&](auto& each) { return each.measurement.ending == ending; }));
    }
}

TEST(Search, GivesUpOnARegionThatAlwaysFails) {
  const Space space = {regionWith(1000, kNetworks, {"a", "b"})};
  const auto truth = [](const Mix& mix) {
    return Truth{1, 0, mix[0] == kExact ? Ending::Measured : Ending::TimedOut};
  };
  EXPECT_EQ(TableBench(truth).tune({.regions = space}, {.budgets = {0.1}}).trials.size(), 1 + 3);
}

TEST(Search, AsksForANetworkThatSuitsTheAmplification) {
  Space space = {regionWith(1000, {{5, 0.008}})};
  TableBench bench(asEstimated(space, {20}));
  bench.grant = [&](Space& searched, const OptionRequest& request) {
    EXPECT_NEAR(request.error, 0.009 / 20, 1e-9);
    space = searched = {regionWith(1000, {{5, 0.008}, {30, 0.9 * request.error}})};
  };
  EXPECT_EQ(chosenMix(bench.tune({.regions = space}, {.budgets = {0.01}})), Mix{2});
}

TEST(Search, TriesTilesThatEstimatesCannotRank) {
  const Space space = {regionWith(100, {{10, 0.003}, {14, 1e-5}}, {"32", "64", "128", "256"})};
  const auto truth = [&](const Mix& mix) {
    Truth result = asEstimated(space)(mix);
    result.time *= mix[0] == kExact || space[0].options[mix[0]].schedule == "128" ? 1 : 7;
    return result;
  };
  const Record record = TableBench(truth).tune({.regions = space}, {.budgets = {0.01, 1e-4}});
  EXPECT_EQ(chosenMix(record, 0), Mix{3});
  EXPECT_EQ(chosenMix(record, 1), Mix{7});
}

TEST(Search, AFarSlowerScheduleHidesNoCheaperNetwork) {
  const Space space = {regionWith(1500, {{4, 0.005}, {6, 0.0008}}, {"deferred", "in place"})};
  const auto truth = [&](const Mix& mix) {
    const Option& option = space[0].options[mix[0]];
    return Truth{option.cost + (option.schedule == "in place" ? 20 : 2), option.error};
  };
  const Record record = TableBench(truth).tune({.regions = space}, {.budgets = {0.001, 0.01}});
  EXPECT_EQ(chosenMix(record, 0), Mix{3});
  EXPECT_EQ(chosenMix(record, 1), Mix{1});
}

TEST(Search, NeverApproximatesARegionInsideAnApproximatedOne) {
  Space space = {regionWith(1000, kNetworks), regionWith(1000, kNetworks)};
  space[1].inner = {0};
  const Record record =
      TableBench(asEstimated(space)).tune({.regions = space}, {.budgets = {0.01}, .isExhaustive = true});
  EXPECT_EQ(record.trials.size(), 1 + 4 + 4);
}

TEST(Search, ForceApproximatesAllThatTheBudgetAllows) {
  const Space space = {regionWith(1, kNetworks), regionWith(1, kNetworks), regionWith(1, kNetworks)};
  const Record record = TableBench(asEstimated(space, {0.1, 0.1, 1000}))
                            .tune({.isForced = true, .regions = space}, {.budgets = {0.01}});
  EXPECT_EQ(chosenMix(record), (Mix{1, 1, 0}));
}

TEST(Search, MeasuresAFixedShareOfWarpsBesideDoubt) {
  Space space = {regionWith(1000, {{15, 0.001}, {15, 0.02}})};
  space[0].options[2].baselineOf = space[0].options[1].arithmetic;
  const Record record = TableBench(asEstimated(space)).tune({.regions = space}, {.budgets = {0.01}});
  EXPECT_EQ(chosenMix(record), Mix{1});
  EXPECT_EQ(record.trials.back().mix, Mix{2});
}

TEST(Search, AddsNoExactWarpsToWhatMeetsTheBudget) {
  Space space = {regionWith(1800, {{4.7, 0.005}, {4.1, 0.012}, {1370, 0.0025}})};
  space[0].options[3].baselineOf = space[0].options[1].arithmetic;
  space[0].options[3].exactShare = 0.75;
  // The cheaper network turns out far slower, which shakes every estimate.
  const std::vector<Truth> truths = {{534, 0}, {2.7, 0.005}, {9.1, 0.012}, {444, 0.0025}};
  const Record record = TableBench([&](const Mix& mix) {
                          return truths[mix[0]];
                        }).tune({.regions = space}, {.budgets = {0.01, 0.02}});
  EXPECT_EQ(chosenMix(record), Mix{1});
  EXPECT_FALSE(isTried(record, {3}));
}

TEST(Search, KeepsTheBestSoFarWhenTimeRunsOut) {
  const Space space = {regionWith(1000, kNetworks), regionWith(1000, kNetworks)};
  TableBench bench(asEstimated(space));
  bench.trialsLeft = 2;
  const Record record = bench.tune({.regions = space}, {.budgets = {0.01}});
  EXPECT_FALSE(record.isComplete);
  EXPECT_EQ(chosenMix(record), (Mix{2, 0}));
  EXPECT_EQ(tunedChoice(record, 1, "name").reason, "tuning ended before it was tried");
}

TEST(Search, RefusesAHugeExhaustiveSearchBeforeAnyTrial) {
  const Space space(12, regionWith(1000, kNetworks));
  TableBench bench(asEstimated(space));
  bench.trialsLeft = 9;
  EXPECT_THROW(bench.tune({.regions = space}, {.budgets = {0.01}, .isExhaustive = true}), Error);
  EXPECT_EQ(bench.trialsLeft, 8);
}

TEST(Search, TunesManyRegionsInFewTrials) {
  const RandomProgram program(1, 20);
  const Record record = TableBench(program, 0.002).tune({.regions = program.space}, {.budgets = {0.05}});
  EXPECT_LE(record.trials.size(), 100);
  EXPECT_GE(approximatedCount(chosenMix(record)), 12);
}

} // namespace
} // namespace approxcc::tuning
