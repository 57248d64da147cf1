#include "compile/standing.h"
#include "samples/sample_cache.h"
#include "store/fixtures.h"

#include <gtest/gtest.h>

namespace approxcc {
namespace {

class RegionStatus : public testing::Test {
protected:
  [[nodiscard]] StoreEntry entry() const { return StoreEntry(region, store); }
  [[nodiscard]] Standing status(bool force = false) const {
    return standingOf(region, "line.cu", {.force = force, .store = store});
  }

  TemporaryDirectory directory;
  Path store = directory.path() / ".approxcc";
  Region region = lineRegion(directory.path() / "line.cu");
};

TEST_F(RegionStatus, FollowsTheFingerprint) {
  EXPECT_EQ(status().state, State::Unfitted);
  EXPECT_TRUE(status().isFittable);
  entry().save(lineVariant());
  EXPECT_EQ(status().state, State::Approximated);
  EXPECT_EQ(status().reason, "");
  region.fingerprint = "edited";
  EXPECT_EQ(status().state, State::Stale);
  EXPECT_TRUE(status().isFittable);
}

TEST_F(RegionStatus, WithoutRangesNeedsAProfileWhichOutlivesTheBudget) {
  region.inputs[0].range.reset();
  EXPECT_FALSE(status().isFittable);
  EXPECT_EQ(status().reason, "it has no model, and 'x' has no range");
  writeFile(entry().samplesOf(region).profileFile(), "");
  region.fingerprint = "another budget";
  EXPECT_TRUE(status().isFittable);
  region.codeHash = "other code";
  EXPECT_FALSE(status().isFittable);
}

TEST_F(RegionStatus, ATargetWithoutTensorCoresGetsNoNetwork) {
  entry().save(lineVariant());
  region.technique = "network";
  region.origin.architecture = 600;
  EXPECT_EQ(status(/*force=*/true).state, State::Exact);
  EXPECT_EQ(status().reason, "a network needs sm_70 or later, and this code is for sm_60");
  region.origin.architecture = 700;
  EXPECT_EQ(status(/*force=*/true).state, State::Approximated);
}

TEST_F(RegionStatus, ATargetWithoutTensorCoresAsksForAnotherTechnique) {
  entry().save(lineVariant());
  region.origin.architecture = 600;
  EXPECT_EQ(status(/*force=*/true).state, State::Unfitted);
  EXPECT_TRUE(llvm::StringRef(status(/*force=*/true).reason).ends_with("and this code is for sm_60"));
}

TEST_F(RegionStatus, AProfileOfVersion1HasZeroForAnInputThatWasNotRead) {
  region.inputs[0].condition = "isWet";
  const SampleCache cache = entry().samplesOf(region);
  Samples profile{.table = Table({"x", "return"})};
  for (const double x : {0.0, 1.5}) profile.table.append(std::vector{x, 7.0});
  writeSamples(cache.profileFile(), profile);
  EXPECT_EQ(cache.readProfile().table.row(0)[0], 0);

  std::string contents = readFile(cache.profileFile());
  writeFile(cache.profileFile(), contents.replace(contents.find("version=2"), 9, 9, ' '));
  const Table migrated = cache.readProfile().table;
  EXPECT_TRUE(isUnwritten(migrated.row(0)[0]));
  EXPECT_EQ(migrated.row(1)[0], 1.5);
}

TEST_F(RegionStatus, StoredErrorMustMeetTheBudget) {
  entry().save(lineVariant());
  region.budget = 0.001;
  EXPECT_EQ(status().state, State::OverBudget);
  region.budget = 0.01;
  region.outputs[0].metric = Metric::MaxRel; // Stored as null.
  EXPECT_EQ(status(/*force=*/true).state, State::OverBudget);
}

TEST_F(RegionStatus, AVerdictOfNoGainDoesNotBindADearerTarget) {
  std::string stored = version1Text();
  const std::string outcome = R"("approximated")";
  stored.replace(stored.find(outcome), outcome.size(), R"("exact", "unbeaten_cost": 40)");
  entry().save(parseRegionFile(stored).variants.at("00000000000000aa"));
  region.technique = "network";
  region.exactCost = 60;
  EXPECT_FALSE(status().isFittable);
  region.exactCost = 500;
  EXPECT_TRUE(status().isFittable);
}

Variant tunedVariant(TunedChoice choice) {
  Variant variant = lineVariant();
  choice.record = "record.json";
  variant.tuned = std::move(choice);
  return variant;
}

TEST_F(RegionStatus, ATunedChoiceOverridesThePragmaAndTheEstimate) {
  const Setting setting{.approximation = lineModel().clone(), .isDeferred = true};
  const Variant variant = tunedVariant({.setting = setting, .budget = 0.05, .error = 0.04, .speedUp = 3});
  entry().save(variant);
  region.budget = 1e-6;
  region.exactCost = 1;
  EXPECT_EQ(status().state, State::Approximated);
  EXPECT_EQ(status().setting.isDeferred, true);
  EXPECT_EQ(status().tuned, variant.tuned);

  entry().save(tunedVariant({.setting = setting, .budget = 0.05, .error = 0.06, .speedUp = 3}));
  EXPECT_FALSE(status().setting.model());
  entry().save(tunedVariant({.setting = setting, .budget = 0.05, .error = 0.04, .speedUp = 0.5}));
  EXPECT_FALSE(status().setting.model());
  EXPECT_TRUE(status(/*force=*/true).setting.model());
}

TEST_F(RegionStatus, AnEditDoesNotEndATuningUnnoticed) {
  const Variant variant = tunedVariant({.budget = 0.001, .measure = "l2 of out.csv"});
  region.signature = variant.signature;
  entry().save(variant);
  EXPECT_EQ(status().lapsedTuning, "");
  region.fingerprint = "edited";
  entry().save(lineVariant());
  EXPECT_NE(status().lapsedTuning.find("0.1% (l2 of out.csv)"), std::string::npos);
  entry().save(variant);
  EXPECT_EQ(status().lapsedTuning, "");
}

TEST_F(RegionStatus, ForceOverridesATunedExactOnlyWhereTheBudgetAllows) {
  for (const bool isHeldByBudget : {false, true}) {
    entry().save(tunedVariant({.reason = "as measured", .isHeldByBudget = isHeldByBudget}));
    EXPECT_EQ(status().reason, "as measured");
    EXPECT_EQ(status(/*force=*/true).state, isHeldByBudget ? State::Exact : State::Approximated);
  }
}

TEST_F(RegionStatus, ModelOfAnotherShapeIsNeitherUsedNorReplaced) {
  entry().save(lineVariant());
  region.inputs.push_back(Input{{.name = "y"}, Range{0, 1}});
  EXPECT_EQ(status().state, State::Unfitted);
  EXPECT_FALSE(status().isFittable);
  EXPECT_NE(status().reason.find(entry().file().string()), std::string::npos);
}

TEST_F(RegionStatus, CheapOrMemoryBoundCodeIsExactUnlessForced) {
  region.exactCost = 7;
  EXPECT_EQ(status().state, State::Exact);
  EXPECT_TRUE(status(/*force=*/true).isFittable);
  region.exactCost = 30;
  EXPECT_EQ(status().state, State::Unfitted);
  region.inputs.resize(29, region.inputs[0]);
  EXPECT_EQ(status().state, State::Exact);
  EXPECT_NE(status().reason.find("120 bytes takes 40 ps"), std::string::npos) << status().reason;
}

TEST_F(RegionStatus, ForceGetsPastAStoredChoiceOnce) {
  for (const auto [outcome, state] :
       {std::pair(Outcome::Exact, State::Exact), {Outcome::OverBudget, State::OverBudget}}) {
    entry().save({.fits = {networkTechnique().asFit({.outcome = outcome})}});
    EXPECT_EQ(status().state, state);
    EXPECT_TRUE(status(/*force=*/true).isFittable);
    entry().save({.forced = true, .fits = {networkTechnique().asFit({.outcome = outcome})}});
    EXPECT_EQ(status(/*force=*/true).state, state);
  }
}

TEST_F(RegionStatus, ForcedModelServesOtherBuildsOnlyIfItGains) {
  entry().save({.forced = true, .fits = lineVariant().fits});
  EXPECT_EQ(status().state, State::Approximated);
  region.exactCost = 40;
  EXPECT_EQ(status().state, State::Exact);
  EXPECT_EQ(status(/*force=*/true).state, State::Approximated);
}

TEST(InnerRegion, StaysExactAndUnresolvedOnlyInsideAnApproximatedOne) {
  const TemporaryDirectory directory;
  TranslationUnit unit;
  unit.regions = {{.name = "inner", .location = {"a.cu"}, .site = {.pragma = 0}},
                  {.name = "outer", .location = {"a.cu"}, .innerPragmas = {0}, .site = {.pragma = 1}}};
  std::vector<std::string> resolved;
  State outerState = State::Approximated;
  const auto resolve = [&](const Region& region, Standing& standing) {
    resolved.push_back(region.name);
    standing.state = region.name == "outer" ? outerState : State::Approximated;
  };
  EXPECT_EQ(standingsOf(unit, "", {.store = directory.path()}, resolve)[0].state, State::Exact);
  EXPECT_EQ(resolved, std::vector<std::string>{"outer"});
  outerState = State::OverBudget;
  EXPECT_EQ(standingsOf(unit, "", {.store = directory.path()}, resolve)[0].state, State::Approximated);
}

} // namespace
} // namespace approxcc
