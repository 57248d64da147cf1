#include "suggest/listing.h"
#include "suggest/ranking.h"

#include <gtest/gtest.h>
#include <llvm/ADT/STLExtras.h>

#include <random>

namespace approxcc {
namespace {

using Indices = std::vector<std::size_t>;

Prospect ready(double saving, const Indices& inner = {}, CandidateKind kind = CandidateKind::Function) {
  Prospect prospect{{.kind = kind, .load = saving, .inner = inner}};
  prospect.technique = "table";
  prospect.saving = saving;
  return prospect;
}

Prospect blocked(double saving, const Indices& inner = {}) {
  Prospect prospect = ready(saving, inner);
  prospect.blockers.emplace_back();
  return prospect;
}

TEST(Ranking, OffersTheBestOfNestedCodeAndThenTheNext) {
  const Outlook outlook{{ready(5), ready(10, {2, 3}), ready(6), ready(3)}};
  EXPECT_EQ(readyProspects(outlook), (Indices{1, 0}));
  EXPECT_EQ(readyProspects(outlook, {1}), (Indices{2, 0, 3}));
}

TEST(Ranking, PrefersPartsThatTogetherSaveMore) {
  EXPECT_EQ(readyProspects({{ready(10, {1, 2}), ready(6), ready(7)}}), (Indices{2, 1}));
}

TEST(Ranking, PrefersAFunctionToAStatementThatSavesHardlyMore) {
  EXPECT_EQ(readyProspects({{ready(105, {1}, CandidateKind::Loop), ready(100)}}), Indices{1});
  EXPECT_EQ(readyProspects({{ready(150, {1}, CandidateKind::Loop), ready(100)}}), Indices{0});
  Outlook gainingMuch{{ready(105, {1}, CandidateKind::Loop), ready(100)}};
  for (Prospect& prospect : gainingMuch.prospects) prospect.gain = 50;
  EXPECT_EQ(readyProspects(gainingMuch), Indices{0});
}

TEST(Ranking, LeavesOutWhatARunHardlyFeels) {
  EXPECT_EQ(readyProspects({.prospects = {ready(0.001), ready(0.1)}, .seconds = 1}), Indices{1});
}

TEST(Ranking, SaysWhenLaunchingTakesMostOfTheTime) {
  EXPECT_NE(onShortLaunches({.seconds = 140e-6, .launches = 20}).find("7.0 us"), std::string::npos);
  EXPECT_EQ(onShortLaunches({.seconds = 1400e-6, .launches = 20}), "");
  EXPECT_EQ(onShortLaunches({.seconds = 7e-6, .launches = 1}), "");
}

TEST(Ranking, ListsBlockedCodeOnlyWhereAnEditWouldPay) {
  const Outlook outlook{{blocked(11, {1}), ready(10), blocked(9, {3}), ready(1), ready(4, {5}), blocked(3)}};
  EXPECT_EQ(blockedProspects(outlook, readyProspects(outlook)), Indices{2});
}

TEST(Ranking, LeavesNoReadyCodeUncoveredInRandomTrees) {
  std::mt19937 random(2);
  for (int round = 0; round < 200; ++round) {
    Outlook outlook;
    std::vector<Indices> ancestors;
    for (std::size_t index = 0; index < 12; ++index) {
      outlook.prospects.push_back(
          (random() % 3 == 0 ? blocked(1 + (random() % 50)) : ready(1 + (random() % 50))));
      const std::size_t parent = random() % (index + 2);
      ancestors.push_back(parent < index ? Indices(ancestors[parent]) : Indices());
      if (parent < index) ancestors.back().push_back(parent);
      for (const std::size_t outer : ancestors.back()) outlook.prospects[outer].inner.push_back(index);
    }
    const Indices best = readyProspects(outlook);
    for (const auto& [index, prospect] : llvm::enumerate(outlook.prospects)) {
      const auto relatives = llvm::count_if(best, [&](std::size_t other) {
        return llvm::is_contained(ancestors[index], other) || llvm::is_contained(ancestors[other], index);
      });
      ASSERT_EQ(llvm::is_contained(best, index), prospect.isReady() && relatives == 0);
    }
    ASSERT_TRUE(std::ranges::is_sorted(best, std::greater(),
                                       [&](std::size_t i) { return outlook.prospects[i].saving; }));
  }
}

} // namespace
} // namespace approxcc
