#include "rewrite/loadable_model.h"
#include "rewrite/model_code.h"
#include "technique/examples.h"

#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>

namespace approxcc {
namespace {

bool has(llvm::StringRef code, llvm::StringRef part) { return code.contains(part); }

TEST(ModelCode, DescribesTheModelAndTypesItsValues) {
  const Candidate candidate = lineCandidate();
  const std::string code =
      modelCode(regionFor(candidate, ScalarType::Integer, ScalarType::Half), candidate, "m");
  for (const char* part : {"// line: linear", "in0: x0 in [-1, 1]", "out0: y, l2 error 0.123%",
                           "namespace m {", "Result approximate(long long in0)", "  float out0;"})
    EXPECT_TRUE(has(code, part)) << part << " is not in\n" << code;
}

TEST(ModelCode, ExclusionsAreInTheGuardAndNoPartOfTheShape) {
  const Candidate plain = lineCandidate();
  Candidate guarded = plain;
  guarded.exclusions = {Formula::of(formula::kLess, true, {Formula::input(0), Formula::constant(-0.5)})};
  const Region region = regionFor(plain);
  EXPECT_TRUE(has(modelCode(region, guarded, "m"), "inside &= !(in0 < (-0.5f));"));
  EXPECT_TRUE(haveSameShape(region, plain, guarded));
}

TEST(ModelCode, KeepsNamesInsideTheirComments) {
  Candidate candidate = lineCandidate();
  candidate.domain[0].input = candidate.outputs[0].name = "evil\nevil\revil /* {{symbol}} */ ?\?/\\";
  Region region = regionFor(candidate);
  region.name = candidate.domain[0].input;
  const std::string code = modelCode(region, candidate, "m");
  int mentions = 0;
  for (const llvm::StringRef line : llvm::split(code, '\n')) {
    if (!line.contains("evil")) continue;
    ++mentions;
    EXPECT_TRUE(line.starts_with("//")) << line.str();
    for (const char* part : {"\r", "\\", "/*", "*/", "??"}) EXPECT_FALSE(line.contains(part)) << line.str();
  }
  EXPECT_EQ(mentions, 3);
}

TEST(ModelCode, GivesPartialWarpsTheCheaperPath) {
  std::mt19937 random(1);
  const Candidate candidate = randomCandidate(random, 2, 16);
  Region region = regionFor(candidate);
  region.exactCost = 20;
  EXPECT_TRUE(has(modelCode(region, candidate, "m"), "InPartialWarp::Exact"));
  region.exactCost = 1600;
  EXPECT_TRUE(has(modelCode(region, candidate, "m"), "InPartialWarp::PerThread"));
}

TEST(ModelCode, LeavesWarpsExactOnlyWhereAsked) {
  Candidate candidate = lineCandidate();
  EXPECT_FALSE(has(modelCode(regionFor(candidate), candidate, "m"), "isExactWarp"));
  candidate.exactWarps = 0.25;
  EXPECT_TRUE(has(modelCode(regionFor(candidate), candidate, "m"), "rt::isExactWarp(0x3fffffffu)"));
}

TEST(ModelCode, HasAShapeThatOnlyItsNumbersMayLeave) {
  std::mt19937 random(1);
  const Candidate model = randomCandidate(random, 2, 16);
  const Region region = regionFor(model);
  Candidate refitted = randomCandidate(random, 2, 16);
  refitted.domain[0] = {"x0", 0, 3, {0, 1, 3}};
  refitted.features[0].center = 1.5;
  refitted.outputs[0].low = 0;
  EXPECT_TRUE(haveSameShape(region, model, refitted));
  EXPECT_NE(loadableModel(region, model).file.words, loadableModel(region, refitted).file.words);

  std::vector<Candidate> others(4, refitted);
  others[0].activation = Activation::Tanh;
  others[1].precision = Precision::Mixed;
  others[2].features[0].transform = InputTransform::Sqrt;
  others[3].doubt = Doubt();
  others.push_back(randomCandidate(random, 2, 32));
  for (const Candidate& other : others) EXPECT_FALSE(haveSameShape(region, model, other));
}

} // namespace
} // namespace approxcc
