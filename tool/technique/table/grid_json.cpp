#include "technique/table/grid.h"

namespace approxcc::table {
namespace {

constexpr double kMostCellsPerOctave = 65536;
constexpr std::array<std::string_view, 2> kPrecisionNames = {"fp32", "fp64"};

std::string named(const auto& names, auto value) { return inOneLine(names[static_cast<std::size_t>(value)]); }

std::string axisLine(const Axis& axis) {
  RawMembers members = {{"input", inOneLine(axis.input)},
                        {"transform", named(kSpacingNames, axis.spacing)},
                        {"cells", inOneLine(axis.cells)}};
  for (const auto& [name, number] :
       {std::pair("origin", axis.origin), {"knee", axis.knee}, {"offset", axis.offset}})
    if (number != 0) members.emplace_back(name, inOneLine(number));
  if (axis.isVariable()) members.emplace_back("scale", inOneLine(axis.scale));
  if (axis.below != 0) members.emplace_back("below", inOneLine(axis.below));
  if (!axis.values.empty()) members.emplace_back("values", inOneLine(axis.values));
  return objectInOneLine(members);
}

std::string columnLine(const Column& column) {
  return objectInOneLine({{"transform", named(kReadbackNames, column.transform)},
                          {"parameter", inOneLine(column.parameter)},
                          {"limits", column.limits.line()}});
}

void validate(const Grid& grid) {
  std::size_t count = 1;
  for (const Axis& axis : grid.axes) {
    if (axis.input >= grid.domain.size()) fail("an axis's input is no index into domain");
    count = std::min(count * axis.cells, kMaxCoefficients + 1);
  }
  if (grid.variables() > kMaxVariables || grid.degree > kMaxDegree || grid.outputs.empty() ||
      grid.outputs.size() > kMaxValues)
    fail("a table has up to {0} axes that vary, a degree of up to {1}, and 1 to {2} outputs", kMaxVariables,
         kMaxDegree, kMaxValues);
  const std::size_t width = grid.terms() * grid.outputs.size();
  if (count * width > kMaxCoefficients) fail("a table has up to {0} coefficients", kMaxCoefficients);
  if (grid.cells->size() != count)
    fail("the table's axes make {0} cells, and it has {1}", count, grid.cells->size());
  if (grid.memory == Memory::Constant && count * grid.bytesPerCell() > kMaxConstantBytes)
    fail("a table in constant memory has up to {0} bytes", kMaxConstantBytes);
  const auto fits = [&](double number) {
    return grid.isDouble || std::abs(number) <= std::numeric_limits<float>::max();
  };
  for (const auto& [index, cell] : llvm::enumerate(*grid.cells))
    if ((!cell.empty() && cell.size() != width) || !llvm::all_of(cell, fits))
      fail("cells[{0}] must have {1} numbers of its precision, or none", index, width);
}

} // namespace

bool mapMembers(Members& map, Axis& axis) {
  const auto isWhole = [](double number, double most) {
    return number == std::trunc(number) && std::abs(number) <= most;
  };
  return map("input", axis.input) && map("transform", axis.spacing, oneOf(kSpacingNames)) &&
         map("cells", axis.cells) && map.ifPresent("origin", axis.origin, finiteNumber) &&
         map.ifPresent("knee", axis.knee, finiteNumber) && map.ifPresent("scale", axis.scale, finiteNumber) &&
         map.ifPresent("offset", axis.offset, finiteNumber) && map.ifPresent("below", axis.below) &&
         map.ifPresent("values", axis.values, arrayOf(finiteNumber)) &&
         map.require(axis.cells > 0 && axis.below >= 0 && axis.below <= axis.cells, "cells",
                     "expected 1 or more, and no fewer than below") &&
         map.require(std::ssize(axis.values) == (axis.spacing == Spacing::Equals ? axis.cells : 0), "values",
                     "expected one for each cell of an equals axis") &&
         map.require(!axis.isByOctaves() || (axis.scale >= 1 && isWhole(axis.scale, kMostCellsPerOctave) &&
                                             isWhole(axis.offset, 1 << 27)),
                     "scale", "expected whole numbers of cells");
}

bool mapMembers(Members& map, Column& column) {
  return map("transform", column.transform, oneOf(kReadbackNames)) &&
         map("parameter", column.parameter, finiteNumber) && map("limits", column.limits);
}

void Grid::write(json::OStream& stream) const {
  stream.object([&] {
    stream.attribute("degree", degree);
    writeRaw(stream, "precision", named(kPrecisionNames, isDouble));
    writeRaw(stream, "memory", named(kMemoryNames, memory));
    writeAmount(stream, "cost", cost);
    writeMeasurements(stream);
    writeLines(stream, "axes", axes, axisLine);
    writeLines(stream, "outputs", outputs, columnLine);
    writeLines(stream, "cells", *cells, [&](const std::vector<double>& cell) {
      return isDouble ? inOneLine(cell) : inOneLine(std::vector<float>(cell.begin(), cell.end()));
    });
  });
}

Grid readGrid(const json::Value& value) {
  Grid grid;
  Cells cells;
  std::size_t degree = 0;
  readMembers(value, [&](Members& map) {
    return grid.mapMeasurements(map) && map("degree", degree) &&
           map("precision", grid.isDouble, oneOf(kPrecisionNames)) &&
           map.ifPresent("memory", grid.memory, oneOf(kMemoryNames)) && map("axes", grid.axes) &&
           map("outputs", grid.outputs) && map("cells", cells, arrayOf(arrayOf(finiteNumber)));
  });
  grid.degree = std::min<std::size_t>(degree, kMaxDegree + 1);
  grid.cells = std::make_shared<Cells>(std::move(cells));
  validate(grid);
  return grid;
}

} // namespace approxcc::table
