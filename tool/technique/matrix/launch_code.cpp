#include "technique/matrix/launch_code.h"

#include "ir/contraction.h"
#include "support/error.h"
#include "support/text_template.h"
#include "technique/matrix/reports.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <limits>

namespace approxcc {
namespace {

using llvm::json::Array;
using llvm::json::Object;

std::string literals(const std::vector<std::int64_t>& integers) {
  const auto literal = [](std::int64_t integer) {
    return integer == std::numeric_limits<std::int64_t>::min() ? text("{0} - 1", integer + 1)
                                                               : std::to_string(integer);
  };
  return llvm::join(llvm::to_vector(llvm::map_range(integers, literal)), ", ");
}

std::string tileType(const MatrixTile& tile) {
  return text("::approxcc::matrix::Tile<{0}{1}>",
              literals({tile.rows, tile.columns, tile.depth, tile.warpRows, tile.warpColumns}),
              tile.splits ? ", /*Splits=*/true" : "");
}

std::string smallCode(const matrix::SmallLaunches& small) {
  return text("{{{0:E17}, {1:E3}, {2}, {3}}", small.leastProducts, small.perProduct, small.usualTerms,
              small.multiprocessors);
}

Object planValues(const Region& region, const TiledProduct& plan) {
  const auto& [first, second] = plan.tiles;
  const auto [judge, share] = cancellationFor(region, plan.setting->precision, plan.error);
  Array checked;
  for (const CheckedLaunch& launch : plan.checked)
    checked.push_back(
        Object{{"launch", "{{{" + literals(launch.shape) + "}}, {" + literals(launch.bytes) + "}}"}});
  return Object{
      {"precision", traitsOf(plan.setting->precision).enumerator},
      {"tiles", tileType(first) + (second ? ", " + tileType(*second) : "")},
      {"small", plan.small ? llvm::json::Value(smallCode(*plan.small)) : false},
      {"quickestTile",
       tileType(second && second->rows * second->columns < first.rows * first.columns ? *second : first)},
      {"launcher", second ? "launchEither" : "launch"},
      {"cancellation", text("{{::approxcc::matrix::Judge::{0}, {1:E2}f}",
                            judge == matrix::Judge::Median ? "Median" : "RootMeanSquare", share)},
      {"packs", plan.setting->packs},
      {"hasTile", plan.setting->hasTile()},
      {"leastMerit", text("{0:E6}", plan.leastMerit)},
      {"checked", std::move(checked)},
      {"checksNewShapes", plan.checksNewShapes},
      {"hasSmallest", plan.smallestCall.side > 0},
      {"smallest", literals({plan.smallestCall.outputs, plan.smallestCall.side})},
      {"names", text("{0}, {1}, {2}", llvm::json::Value(region.name), llvm::json::Value(region.signature),
                     llvm::json::Value(region.fingerprint))},
      {"values", llvm::join(region.contraction->shapeValues, ", ")},
      {"tolerance", text("{0:E3}", allowedDifference(region))}};
}

std::string subjectOf(const Region& region) {
  const each::Step step = stepOf(region.outputs.front().type, {});
  return text("{{\"{0}\", 0x{1}ull, {2}, {3:E17}, {{{4:E17}, {5:E17}}}", region.name, matrixKey(region),
              region.floor.has_value(), region.floor.value_or(0), step.relative, step.absolute);
}

} // namespace

std::string launchMembers(const Region& region, const TiledProduct& product) {
  const Contraction& contraction = *region.contraction;
  std::string arguments, shapeValues;
  for (const ContractionParameter& parameter : contraction.parameters) arguments += ", " + parameter.name;
  for (const std::string& value : contraction.shapeValues) shapeValues += ", " + value;
  const std::string members = renderTemplate(
      "matrix_launch", with(product.setting ? planValues(region, product) : Object(),
                            {{"isPlanned", product.setting.has_value()},
                             {"isStated", contraction.isStated},
                             {"stated", text("{0}", contraction.isStated)},
                             {"readsOutput", text("{0}", contraction.readsOutput)},
                             {"arguments", arguments},
                             {"runsExactly", !product.setting || product.checksNewShapes},
                             {"canPack", text("{0}", !contraction.fixedTerms.empty())},
                             {"hasFixedTerms", !contraction.fixedTerms.empty()},
                             {"fixedTerms", contraction.fixedTerms},
                             {"output", contraction.outputArray},
                             {"shapeValues", shapeValues},
                             {"shapeSize", matrix::kLaunchWords + contraction.shapeValues.size()},
                             {"subject", subjectOf(region)}}));
  return llvm::StringRef(members).rtrim().str();
}

} // namespace approxcc
