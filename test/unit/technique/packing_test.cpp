#include "technique/matrix/fit.h"

#include <gtest/gtest.h>

namespace approxcc {
namespace {

constexpr MatrixSetting kPackedFp16{matrix::Precision::Fp16, 3, /*packs=*/true};

MatrixSite onH100() { return {gpuFor(900), /*knowsTerms=*/true}; }

/// A cube that takes 100 microseconds in the tile of kPackedFp16, and 1,000 as written.
Workload cube(std::int64_t side, PackedTime inFp16) {
  Workload work{1, 1, side, side, side, side * side, 1000, 100, matrixSettingNamed("fp16 64x64x32")};
  work.packed[packingOf(matrix::Precision::Fp16)] = inFp16;
  return work;
}

MatrixFit fitOf(std::vector<Workload> workloads) {
  MatrixFit fit{.workloads = std::move(workloads)};
  fit.errors = {{{1e-6, 1e-6}, {3e-4, 3e-4}, {3e-4, 3e-4}, {2e-3, 2e-3}}};
  return fit;
}

TEST(Packing, PaysFromTheMeritAtWhichTheMeasuredGainWouldEnd) {
  const MatrixFit fit = fitOf({cube(4096, {3, 25})});
  EXPECT_DOUBLE_EQ(leastMeritOf(onH100(), fit, kPackedFp16).value_or(0), 0.75);
  EXPECT_DOUBLE_EQ(tiledMicroseconds(onH100(), fit, kPackedFp16), 25);
  EXPECT_TRUE(chooseMatrixSetting(onH100(), fit, 1e-3).value_or(MatrixSetting()).packs);
}

TEST(Packing, LeavesOutTheLaunchesThatLoseByIt) {
  const MatrixFit fit = fitOf({cube(4096, {4, 20}), cube(1024, {1, 150}), cube(64, {})});
  EXPECT_DOUBLE_EQ(leastMeritOf(onH100(), fit, kPackedFp16).value_or(0), 2);
  EXPECT_DOUBLE_EQ(tiledMicroseconds(onH100(), fit, kPackedFp16), 220);
}

TEST(Packing, IsNotOfferedWhereItGainsLittleOrWasNotTried) {
  for (const PackedTime time : {PackedTime{2, 95}, PackedTime{}}) {
    const MatrixFit fit = fitOf({cube(4096, time)});
    EXPECT_FALSE(leastMeritOf(onH100(), fit, kPackedFp16));
    EXPECT_EQ(std::ranges::count(settingsFor(onH100(), fit), kPackedFp16), 0);
    EXPECT_FALSE(chooseMatrixSetting(onH100(), fit, 1e-3).value_or(kPackedFp16).packs);
  }
}

TEST(Packing, HasTheErrorOfTheWorseSchedule) {
  MatrixFit fit = fitOf({cube(4096, {3, 25})});
  fit.packedErrors[packingOf(matrix::Precision::Fp16)] = {5e-4, 2e-4};
  EXPECT_EQ(fit.errorOf(kPackedFp16), (PrecisionError{5e-4, 3e-4}));
  EXPECT_FALSE(chooseMatrixSetting(onH100(), fit, 4e-4).value_or(kPackedFp16).packs);
}

TEST(Packing, Fp64MeetsABudgetThatNoTileDoes) {
  MatrixFit fit = fitOf({cube(4096, {})});
  EXPECT_FALSE(chooseMatrixSetting(onH100(), fit, 1e-12));
  fit.workloads[0].packed[packingOf(matrix::Precision::Fp64)] = {8, 200};
  fit.packedErrors[packingOf(matrix::Precision::Fp64)] = {1e-15, 1e-15};
  EXPECT_EQ(nameOf(chooseMatrixSetting(onH100(), fit, 1e-12).value_or(MatrixSetting())), "fp64 packed");
}

TEST(SmallestToGain, HasRoomForAsMuchAsTheProfileGained) {
  const Smallest least =
      smallestToGain(onH100(), fitOf({cube(1000, {})}), matrixSettingNamed("fp16 64x64x32"));
  EXPECT_EQ(least.outputs, 100'000);
  EXPECT_EQ(least.side, 128);
}

} // namespace
} // namespace approxcc
