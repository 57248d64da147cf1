#include "ir/scalar.h"
#include "technique/table/grid.h"

namespace approxcc::table {
namespace {

/// Spells a number of the axes or the outputs.
using Numbers = llvm::function_ref<std::string(double, ScalarType)>;

std::string positionCode(const Axis& axis, ScalarType type, Numbers numbers) {
  const std::string x = inputCode(axis.input, type);
  std::vector<std::string> given;
  const auto call = [&](const char* function, const std::vector<double>& own) {
    for (const double number : own) given.push_back(numbers(number, type));
    return text("rt::{0}<{1}>({2}, {3})", function, axis.cells, x, llvm::join(given, ", "));
  };
  switch (axis.spacing) {
  case Spacing::Equals: return call("amongValues", axis.values);
  case Spacing::Sqrt: return call("bySquareRoot", {axis.origin, axis.scale, axis.offset});
  case Spacing::Log: return call("byOctaves", {axis.scale, axis.offset});
  case Spacing::Asinh:
    return call("byOctavesFrom", {axis.origin, axis.knee, axis.scale, axis.offset, 1.0 * axis.below});
  default: return call("evenly", {axis.scale, axis.offset});
  }
}

std::string shapeCode(const Grid& grid) {
  return text("using Shape = rt::TableShape<{0}, /*cells*/ {1}, /*variables*/ {2}, /*degree*/ {3}, "
              "/*outputs*/ {4}>;\n",
              traitsOf(grid.type()).name, grid.cells->size(), grid.variables(), grid.degree,
              grid.outputs.size());
}

std::string bodyCode(const Grid& grid, const Region& region, const std::string& fetch, Numbers numbers) {
  std::string lines, cell = "0";
  std::vector<std::string> places;
  for (const auto& [index, axis] : llvm::enumerate(grid.axes)) {
    lines += text("  const auto at{0} = {1};\n", index,
                  positionCode(axis, region.inputs[axis.input].type, numbers));
    cell = index == 0 ? "at0.cell"
                      : text(index == 1 ? "{0} * {1} + at{2}.cell" : "({0}) * {1} + at{2}.cell", cell,
                             axis.cells, index);
    if (axis.isVariable()) places.push_back(text("Shape::Real(at{0}.place)", index));
  }
  lines += text("  const Shape::Real places[] = {{{0}};\n  const Shape::Cell cell = {1}, {2});\n  bool "
                "trusted = inside;\n",
                places.empty() ? "0" : llvm::join(places, ", "), fetch, cell);
  for (const auto& [index, column, output] : llvm::enumerate(grid.outputs, region.outputs)) {
    std::string result = text("Shape::polynomial(cell, {0}, places)", index);
    if (column.transform != Readback::Linear)
      result = text("rt::{0}({1})", column.transform == Readback::Log ? "expOf" : "sinhOf", result);
    result = text("{0}({1})", traitsOf(workingType(output.type)).carrier, result);
    if (column.transform != Readback::Linear)
      result = text("rt::times({0}, {1})", result, numbers(column.parameter, output.type));
    lines += column.limits.code(result, index, output.type);
  }
  return lines;
}

} // namespace

ModelCode Grid::code(const Region& region) const {
  const bool isConstant = memory == Memory::Constant;
  std::string rows;
  for (const std::vector<double>& cell : *cells) {
    const auto numbers = llvm::map_range(cell, [&](double number) { return literal(number, type()); });
    rows += text("      {{{{{0}}},\n", cell.empty() ? "kExactly" : llvm::join(numbers, ", "));
  }
  const bool hasExact = llvm::any_of(*cells, [](const std::vector<double>& cell) { return cell.empty(); });
  return {.constants = text(
              "  {0}{1}  static {2}const Shape::Cell cells[] = {{\n{3}  };\n", shapeCode(*this),
              hasExact
                  ? "  constexpr Shape::Real kExactly = __builtin_huge_val(); // No output's type holds it.\n"
                  : "",
              isConstant ? "__constant__ " : "", rows),
          .setup = "  rt::markKernel();\n",
          .body = bodyCode(*this, region,
                           isConstant ? "Shape::fromConstant(cells" : "Shape::fromGlobal(cells", literal)};
}

std::optional<ModelData> Grid::data(const Region& region) const {
  ModelData data{.shape = shapeCode(*this)};
  for (const std::vector<double>& cell : *cells) {
    const std::size_t end = data.weights.size() + (bytesPerCell() / sizeof(unsigned));
    for (const double number : cell.empty() ? std::vector{HUGE_VAL} : cell)
      appendWords(data.weights, number, type());
    data.weights.resize(end);
  }
  data.body = bodyCode(*this, region, "Shape::fromGlobal(model.weights()",
                       [&](double value, ScalarType type) { return data.add(value, type); });
  return data;
}

} // namespace approxcc::table
