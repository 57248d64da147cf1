#include "samples/cpu/points.h"
#include "samples/fixtures.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace approxcc {
namespace {

Region box(std::size_t dimensions, Range range, ScalarType type = ScalarType::Double) {
  Region region = regionWith(std::vector<std::string>(dimensions, "x"));
  for (Input& input : region.inputs) {
    input.range = range;
    input.type = type;
  }
  return region;
}

std::map<double, int> histogramOf(const Table& points) {
  std::map<double, int> counts;
  for (const double value : points.cells()) ++counts[value];
  return counts;
}

TEST(Points, IntegrateFarBetterThanRandomOnes) {
  constexpr int kCount = 8192;
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    double sum = 0;
    for (const auto& row : rowsOf(interiorPoints(box(4, {0, 1}), kCount, seed)))
      sum += (row[0] * row[1]) + (row[2] * row[3]);
    EXPECT_NEAR(sum / kCount, 0.5, 5e-4); // Random points miss by 3.4e-3 on average.
  }
}

TEST(Points, NoTwoOfSixtyFourInputsMoveInStep) {
  const Table points = interiorPoints(box(64, {-1, 1}), 2048, 0);
  const double* cells = points.cells().data();
  for (std::size_t a = 0; a < 64; ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      double sum = 0;
      for (std::size_t i = 0; i < 2048; ++i) sum += cells[(64 * i) + a] * cells[(64 * i) + b];
      EXPECT_LT(std::abs(3 * sum / 2048), 0.15) << a << " and " << b;
    }
  }
}

TEST(Points, TheSeedAloneDecidesThem) {
  const Region region = box(3, {0, 1});
  EXPECT_EQ(rowsOf(interiorPoints(region, 9, 1)), rowsOf(interiorPoints(region, 9, 1)));
  EXPECT_NE(rowsOf(interiorPoints(region, 9, 1)), rowsOf(interiorPoints(region, 9, 2)));
}

TEST(Points, ALogRangeFillsEachDecadeAlike) {
  std::map<double, int> decades;
  const Table points = interiorPoints(box(1, {1e-30, 1e30, true}, ScalarType::Float), 6000, 0);
  for (const double value : points.cells()) ++decades[std::floor(std::log10(value))];
  ASSERT_EQ(decades.size(), 60U);
  for (const auto& [decade, count] : decades) EXPECT_NEAR(count, 100, 5) << decade;
}

TEST(Points, WholeNumbersAreEquallyLikely) {
  EXPECT_EQ(histogramOf(interiorPoints(box(1, {-1.5, 2.5}, ScalarType::Integer), 1024, 0)),
            (std::map<double, int>{{-1, 256}, {0, 256}, {1, 256}, {2, 256}}));
  EXPECT_EQ(histogramOf(interiorPoints(box(1, {0, 1}, ScalarType::Bool), 64, 0)),
            (std::map<double, int>{{0, 32}, {1, 32}}));
}

TEST(Points, EndsAreValuesOfTheTypeInsideTheRange) {
  const auto ends = [](ScalarType type) { return rowsOf(boundaryPoints(box(1, {0.1, 0.7}, type), 10, 0)); };
  EXPECT_EQ(ends(ScalarType::Double), (Rows{{0.1}, {0.7}}));
  EXPECT_EQ(ends(ScalarType::Float), (Rows{{0.1F}, {0.7F}}));
  EXPECT_EQ(ends(ScalarType::Half), (Rows{{1639 * 0x1p-14}, {1433 * 0x1p-11}}));
  EXPECT_EQ(ends(ScalarType::BFloat16), (Rows{{205 * 0x1p-11}, {179 * 0x1p-8}}));
  EXPECT_MENTIONS(errorOf([&] { ends(ScalarType::Integer); }), "holds no value of its type");
}

TEST(Points, HalfValuesAreThoseOfTheFormat) {
  const auto counts = histogramOf(interiorPoints(box(1, {1000.1, 1002.2}, ScalarType::Half), 100, 0));
  std::vector<double> values;
  values.reserve(counts.size());
  for (const auto& [value, count] : counts) values.push_back(value);
  EXPECT_EQ(values, (std::vector{1000.5, 1001.0, 1001.5, 1002.0}));
}

TEST(Points, TheBoundaryHasEveryCornerAndEveryFace) {
  const auto isEnd = [](double value) { return value == 2 || value == 3; };
  for (const std::size_t dimensions : {2, 6, 10, 64}) {
    std::size_t corners = 0;
    std::set<std::pair<std::ptrdiff_t, double>> faces;
    for (const auto& row : rowsOf(boundaryPoints(box(dimensions, {2, 3}), 2048, 0))) {
      const auto ends = static_cast<std::size_t>(std::ranges::count_if(row, isEnd));
      ASSERT_GE(ends, 1U);
      if (ends == dimensions) ++corners;
      if (const auto end = std::ranges::find_if(row, isEnd); ends == 1)
        faces.emplace(end - row.begin(), *end);
    }
    EXPECT_EQ(corners, 1U << std::min<std::size_t>(dimensions, 10));
    EXPECT_EQ(faces.size(), 2 * dimensions);
  }
}

} // namespace
} // namespace approxcc
