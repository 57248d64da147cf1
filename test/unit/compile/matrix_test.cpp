#include "compile/fitting.h"
#include "compile/standing.h"
#include "errors.h"
#include "ir/contraction.h"
#include "technique/matrix/matrix.h"
#include "technique/matrix/reports.h"
#include "technique/matrix/tiled.h"

#include <gtest/gtest.h>

namespace approxcc {
namespace {

std::string labelOf(const Status& status) {
  return status.setting.isExact() ? "" : status.setting.approximation->label();
}

std::vector<CheckedLaunch> checkedBy(const Status& status) {
  return dynamic_cast<const TiledProduct&>(*status.setting.approximation).checked;
}

class MatrixRegion : public testing::Test {
protected:
  MatrixRegion() {
    region.name = region.qualifiedName = "gemm";
    region.location.file = directory.path() / "gemm.cu";
    region.kind = RegionKind::Matrix;
    region.outputs.resize(1);
    region.codeHash = region.fingerprint = "0123456789abcdef";
    region.contraction = std::make_shared<Contraction>(Contraction{.isStated = true, .shapeValues = {"N"}});
  }

  /// A product of the given side, in which every metric has the same errors.
  [[nodiscard]] matrix::Report launch(int side) const {
    matrix::Report report{.key = std::stoull(matrixKey(region), nullptr, 16),
                          .launches = 1,
                          .batches = 1,
                          .rows = side,
                          .columns = side,
                          .outputs = side * side,
                          .terms = 1.0 * side,
                          .largestOutput = 1,
                          .tellingOutputs = 1,
                          .outputBytes = 4,
                          .leftBytes = 8,
                          .rightBytes = 12,
                          .shapeSize = 7,
                          .shape = {side / 8, side / 8, 1, 8, 8, 1, side}};
    for (const auto& [errors, error] : llvm::zip_equal(report.errors, std::array{1e-6, 4e-4, 4e-4, 3e-3}))
      for (auto& half : errors) std::ranges::fill(half, error);
    return report;
  }

  [[nodiscard]] StoreEntry entry() const { return StoreEntry(region, options.store); }
  [[nodiscard]] Standing status() const { return standingOf(region, "gemm.cu", options); }

  Standing fitTo(const MatrixReports& reports) {
    std::vector<std::string> files;
    for (const matrix::Report& report : reports)
      files.emplace_back(reinterpret_cast<const char*>(&report), sizeof report);
    for (const Diagnostic& warning :
         matrixTechnique().keepProfile(entry().samplesOf(region), {{}, files}, llvm::nulls()))
      warnings += warning.message;
    if (status().state != State::Unfitted || status().isFittable) fitAndStore(region, options, {});
    return status();
  }

  TemporaryDirectory directory;
  Options options{.store = directory.path() / ".approxcc"};
  Region region;
  std::string warnings;
};

TEST_F(MatrixRegion, APrecisionMustKeepItsMargin) {
  const auto choiceAt = [&](double budget, Metric metric) {
    region.budget = budget;
    region.outputs[0].metric = metric;
    const std::string choice = labelOf(fitTo({launch(1024)}));
    return choice.substr(0, choice.find(' '));
  };
  EXPECT_EQ(choiceAt(0.1, Metric::L2), "fp16");
  EXPECT_EQ(choiceAt(4.5e-4, Metric::L2), "fp16");
  EXPECT_EQ(choiceAt(4.4e-4, Metric::L2), "split");
  EXPECT_EQ(choiceAt(5.6e-4, Metric::MaxAbs), "split");
  EXPECT_EQ(choiceAt(1e-6, Metric::L2), "");
  EXPECT_EQ(status().state, State::OverBudget);
}

TEST_F(MatrixRegion, TheWorstLaunchCountsAndTheHeldOutHalfChoosesNothing) {
  matrix::Report worse = launch(512);
  worse.errors[static_cast<int>(matrix::Precision::Fp16)][1][0] = 0.02;
  EXPECT_EQ(fitTo({launch(1024), worse}).state, State::OverBudget);
}

TEST_F(MatrixRegion, RedoneOutputsTurnTheChoiceFromFp16) {
  matrix::Report report = launch(1024);
  report.redoneOutputs[static_cast<int>(matrix::Precision::Fp16)] = report.outputs / 10;
  EXPECT_MENTIONS(labelOf(fitTo({report})), "bf16");
}

TEST_F(MatrixRegion, ATinyProductStaysExactUnlessForced) {
  EXPECT_EQ(fitTo({launch(8)}).state, State::Exact);
  options.force = true;
  EXPECT_EQ(status().state, State::Approximated);
}

TEST_F(MatrixRegion, ALaunchOfZerosChecksNothing) {
  matrix::Report zeros = launch(512);
  zeros.tellingOutputs = 0;
  EXPECT_EQ(fitTo({zeros}).state, State::Unfitted);
  EXPECT_MENTIONS(warnings, "no launch of it was measured");
  EXPECT_EQ(checkedBy(fitTo({zeros, launch(1024)})).size(), 1U);
}

TEST_F(MatrixRegion, OtherWritesRuleOutAShapeAndOtherValuesTheStatement) {
  matrix::Report more = launch(512), other = launch(256);
  more.unstatedWrites = 3;
  EXPECT_EQ(checkedBy(fitTo({launch(512), more, launch(1024)})),
            (std::vector<CheckedLaunch>{{{128, 128, 1, 8, 8, 1, 1024}, {4, 8, 12}}}));
  other.errors[0][1][static_cast<int>(Metric::MaxAbs)] = 0.01;
  EXPECT_EQ(fitTo({other}).state, State::Refused);
  EXPECT_MENTIONS(status().reason, "differs from the kernel by 1.00%");
}

TEST_F(MatrixRegion, ReadsVersion1AndRejectsWhatIsDamaged) {
  const std::string contents = readFile(Path(APPROXCC_SOURCE_DIR) / "test/unit/compile/matrix_version1.json");
  const std::size_t afterVersion = contents.find(',');
  EXPECT_EQ(printRegionFile(parseRegionFile(contents)).substr(afterVersion), contents.substr(afterVersion));
  const auto statusWith = [&](const std::string& from, const std::string& to) {
    writeFile(entry().file(), std::string(contents).replace(contents.find(from), from.size(), to));
    return status();
  };
  EXPECT_EQ(labelOf(statusWith("gemm", "gemm")), "fp16 128x64x32");
  EXPECT_MENTIONS(statusWith("128x64x32", "128x64x31").reason, "is not a precision and a tile");
  EXPECT_MENTIONS(statusWith("8, 8, 1, 1024", "8, 8, 1").reason, "not of this kernel");
  EXPECT_MENTIONS(statusWith("4, 8, 12", "4, 8").reason, "checked[0].bytes");
  EXPECT_MENTIONS(statusWith("\"rows\": 1024", "\"rows\": -1").reason, "workloads[0].rows");
}

} // namespace
} // namespace approxcc
