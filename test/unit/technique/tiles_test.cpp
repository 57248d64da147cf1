#include "technique/matrix/tiles.h"

#include <gtest/gtest.h>

namespace approxcc {
namespace {

Workload launchesOf(std::int64_t launches, std::int64_t side, std::int64_t terms) {
  return {launches, 1, side, side, terms, side * side};
}

MatrixTiles tilesFor(const std::vector<Workload>& workloads, const char* setting, bool knowsTerms = true) {
  return tilesOf({gpuFor(900), knowsTerms}, workloads, matrixSettingNamed(setting));
}

TEST(MatrixTiles, ManySmallLaunchesBesideLargeOnesGetASecondTile) {
  const MatrixTiles tiles =
      tilesFor({launchesOf(10, 2048, 2048), launchesOf(20, 128, 256)}, "fp16 128x128x32");
  EXPECT_EQ(tiles.first.rows, 128);
  EXPECT_EQ(tiles.second.value_or(tiles.first).rows, 16);
  EXPECT_FALSE(tiles.first.splits);
}

TEST(MatrixTiles, ARareLaunchIsNotWorthOne) {
  EXPECT_FALSE(tilesFor({launchesOf(100, 2048, 2048), launchesOf(1, 128, 256)}, "fp16 128x128x32").second);
}

TEST(MatrixTiles, TheDearestLaunchesKeepTheSettingsOwn) {
  EXPECT_FALSE(tilesFor({launchesOf(1, 2048, 2048)}, "fp16 16x64x64").second);
}

TEST(MatrixTiles, OnlyAThinProductWhoseTermsTheHostKnowsIsSplit) {
  EXPECT_TRUE(tilesFor({launchesOf(1, 64, 16384)}, "fp16 64x64x64").first.splits);
  EXPECT_FALSE(tilesFor({launchesOf(1, 64, 512)}, "fp16 64x64x64").first.splits);
  EXPECT_FALSE(tilesFor({launchesOf(1, 64, 16384)}, "fp16 64x64x64", /*knowsTerms=*/false).first.splits);
}

} // namespace
} // namespace approxcc
