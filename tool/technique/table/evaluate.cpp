// What runtime/approxcc/table.h computes, to the bit. Only `exp2` and `sinh` may differ in their last places.
#include "ir/scalar.h"
#include "technique/table/grid.h"

namespace approxcc::table {
namespace {

struct Position {
  int cell = 0;
  double place = 0;
};

template <class Real> Position evenly(Real x, Real scale, Real offset, int cells) {
  const Real position = std::fma(x, scale, offset);
  const int cell = position > 0 ? static_cast<int>(std::min<double>(position, cells - 1)) : 0;
  return {cell, std::fma(x, scale, (offset - Real{0.5}) - static_cast<Real>(cell))};
}

template <class Real> Position locate(const Axis& axis, Real x) {
  const auto scale = static_cast<Real>(axis.scale), offset = static_cast<Real>(axis.offset);
  const Real distance = x - static_cast<Real>(axis.origin);
  if (axis.spacing == Spacing::Equals)
    return {static_cast<int>(llvm::count_if(llvm::drop_begin(axis.values),
                                            [&](double each) { return x >= static_cast<Real>(each); }))};
  if (!axis.isByOctaves())
    return evenly(axis.spacing == Spacing::Sqrt ? std::sqrt(distance) : x, scale, offset, axis.cells);
  const Real size = std::abs(distance) + static_cast<Real>(axis.knee);
  if (!std::isnormal(size)) return {};
  int exponent = 0;
  const Real fraction = 2 * std::frexp(size, &exponent);
  const int perOctave = static_cast<int>(axis.scale);
  Position found = evenly(fraction, scale, -scale, perOctave);
  found.cell += ((exponent - 1) * perOctave) - static_cast<int>(axis.offset);
  found.cell =
      std::clamp(distance < 0 ? axis.below - 1 - found.cell : axis.below + found.cell, 0, axis.cells - 1);
  return found;
}

template <class Real>
Real horner(const double* coefficients, std::span<const double> places, unsigned degree) {
  if (places.empty() || degree == 0) return static_cast<Real>(*coefficients);
  return std::fma(static_cast<Real>(places.front()),
                  horner<Real>(coefficients + termCount(places.size() - 1, degree), places, degree - 1),
                  horner<Real>(coefficients, places.subspan(1), degree));
}

template <class Real>
double valueOf(const Column& column, const double* coefficients, std::span<const double> places,
               unsigned degree) {
  const Real sum = horner<Real>(coefficients, places, degree);
  if (column.transform == Readback::Linear) return sum;
  return column.parameter * (column.transform == Readback::Log ? std::exp2(sum) : std::sinh(sum));
}

} // namespace

Emulator Grid::unguardedEmulator(const Region& region) const {
  return [grid = *this, inputs = region.inputs, wanted = region.outputs](Row call) -> Emulator::result_type {
    std::size_t index = 0;
    llvm::SmallVector<double, kMaxVariables> places;
    for (const Axis& axis : grid.axes) {
      const Position found = isWide(inputs[axis.input].type)
                                 ? locate(axis, call[axis.input])
                                 : locate(axis, static_cast<float>(call[axis.input]));
      index = (index * axis.cells) + found.cell;
      if (axis.isVariable()) places.push_back(found.place);
    }
    const std::vector<double>& cell = (*grid.cells)[index];
    if (cell.empty()) return std::nullopt;
    std::vector<double> results;
    for (const auto& [column, output] : llvm::zip_equal(grid.outputs, wanted)) {
      const double* own = &cell[results.size() * grid.terms()];
      const std::optional<double> result = column.limits.finish(
          (grid.isDouble ? valueOf<double> : valueOf<float>)(column, own, places, grid.degree), output.type);
      if (!result) return std::nullopt;
      results.push_back(*result);
    }
    return results;
  };
}

} // namespace approxcc::table
