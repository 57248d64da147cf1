#include "samples/cpu/points.h"

#include "samples/cpu/axis.h"
#include "samples/random.h"
#include "samples/samples.h"

#include <algorithm>
#include <set>

namespace approxcc {
namespace {

/// A point of the unit cube.
using Point = std::vector<double>;

/// Halton's sequence, with a random permutation for each digit of each dimension (Owen, 2017).
/// Unscrambled, the high dimensions would move in step.
class ScrambledHalton {
public:
  ScrambledHalton(std::size_t dimensions, Random& random) {
    constexpr double kResolution = 0x1p40;
    for (std::size_t base = 2; permutations.size() < dimensions; ++base) {
      const auto divides = [&](const Digits& digits) { return base % digits.front().size() == 0; };
      if (std::ranges::any_of(permutations, divides)) continue;
      Digits& digits = permutations.emplace_back();
      for (std::size_t reach = 1; static_cast<double>(reach) < kResolution; reach *= base)
        digits.push_back(random.permutation(base));
    }
  }

  [[nodiscard]] Point at(std::size_t index) const {
    Point point;
    point.reserve(permutations.size());
    for (const Digits& digits : permutations) {
      std::size_t numerator = 0;
      std::size_t denominator = 1;
      auto rest = static_cast<std::uint32_t>(index);
      for (const std::vector<std::size_t>& permutation : digits) {
        const auto base = static_cast<std::uint32_t>(permutation.size());
        numerator = (numerator * base) + permutation[rest % base];
        denominator *= base;
        rest /= base;
      }
      point.push_back(static_cast<double>(numerator) / static_cast<double>(denominator));
    }
    return point;
  }

private:
  using Digits = std::vector<std::vector<std::size_t>>;
  std::vector<Digits> permutations;
};

std::vector<double> valuesAt(Point point, const std::vector<Axis>& axes) {
  for (std::size_t i = 0; i < axes.size(); ++i) point[i] = axes[i].at(point[i]);
  return point;
}

/// Each odd corner lies opposite the one before it. Past ten dimensions there are too many to visit all.
Point corner(std::size_t index, std::size_t dimensions, Random& random) {
  constexpr std::size_t kMostEnumerated = 10;
  constexpr std::size_t kBits = 64;
  const bool isEnumerated = dimensions <= kMostEnumerated || index < 2;
  std::uint64_t sides = 0;
  Point point(dimensions);
  for (std::size_t i = 0; i < dimensions; ++i) {
    if (i % kBits == 0) sides = isEnumerated ? index / 2 : random.next();
    point[i] = static_cast<double>(((sides >> i % kBits) + index) % 2);
  }
  return point;
}

/// The faces take turns. In every second round, more inputs move to an end, which gives edges.
Point onFace(Point point, std::size_t index, Random& random) {
  const std::size_t faces = 2 * point.size();
  if (index / faces % 2 == 1)
    for (double& position : point)
      if (random.below(3) == 0) position = static_cast<double>(random.below(2));
  point[index % faces / 2] = static_cast<double>(index % 2);
  return point;
}

} // namespace

Table interiorPoints(const Region& region, std::size_t count, std::uint64_t seed) {
  const std::vector<Axis> axes(region.inputs.begin(), region.inputs.end());
  Random random(seed);
  const ScrambledHalton sequence(axes.size(), random);
  Table points(inputColumns(region));
  for (std::size_t i = 0; i < count; ++i) points.append(valuesAt(sequence.at(i), axes));
  return points;
}

Table boundaryPoints(const Region& region, std::size_t count, std::uint64_t seed) {
  const std::vector<Axis> axes(region.inputs.begin(), region.inputs.end());
  Random random(~seed);
  Table points(inputColumns(region));
  std::set<std::vector<double>> seen;
  const auto add = [&](const Point& point) {
    const auto [values, isNew] = seen.insert(valuesAt(point, axes));
    if (isNew && points.rowCount() < count) points.append(*values);
  };
  for (std::size_t i = 0; i < count && !axes.empty(); ++i) {
    add(corner(i, axes.size(), random));
    Point inside(axes.size());
    for (double& position : inside) position = random.unit();
    add(onFace(inside, i, random));
  }
  return points;
}

} // namespace approxcc
