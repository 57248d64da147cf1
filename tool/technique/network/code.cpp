#include "ir/scalar.h"
#include "support/error.h"
#include "technique/network/body.h"
#include "technique/network/fused_feature.h"
#include "technique/network/packed_weights.h"

#include <approxcc/protocol/network_layout.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace approxcc {
namespace {

std::string capitalized(std::string_view word) {
  return llvm::toUpper(word.front()) + std::string(word.substr(1));
}

std::string shapeCode(const Candidate& candidate) {
  const std::size_t hiddenLayers = candidate.layers.size() - 1;
  return text(
      "using Shape = rt::Shape</*features*/ {0}, /*hidden layers*/ {1}, /*width*/ {2}, /*columns*/ {3},\n"
      "                          rt::Activation::{4}, rt::Precision::{5}>;\n",
      std::max<std::size_t>(candidate.features.size(), 1), hiddenLayers,
      hiddenLayers == 0 ? 0 : candidate.layers.front().biases.size(), candidate.layers.back().biases.size(),
      capitalized(nameOf(candidate.activation)), capitalized(nameOf(candidate.precision)));
}

std::string weightLines(const Candidate& candidate) {
  std::string lines;
  for (const auto& [index, v] : llvm::enumerate(packWeights(candidate)))
    lines += text("{0}{{{1:x8}, {2:x8}, {3:x8}, {4:x8}},", index % 2 == 0 ? "\n      " : " ", v[0], v[1],
                  v[2], v[3]);
  return lines;
}

/// Picoseconds a call where one thread runs it alone.
double threadCost(const Candidate& candidate) {
  const Gpu::Calls& costs = Gpu::kCalls;
  std::size_t weights = 0;
  for (const Layer& layer : candidate.layers) weights += layer.weights.size() * layer.weights.front().size();
  const double perWeight = candidate.precision == Precision::Split ? costs.perSplitWeight : costs.perWeight;
  return costs.threadBase + (perWeight * static_cast<double>(weights));
}

} // namespace

double Candidate::surchargeInPartialWarp(const Region& region) const {
  const double alone = threadCost(*this);
  return (alone < sureCost(region) ? alone : region.exactCost + Gpu::kCalls.leastModel) - cost;
}

double Candidate::surchargeOnTarget(const Region& region) const {
  if (!isStaged(region.origin)) return 0;
  std::size_t tiles = 0;
  for (const Layer& layer : layers)
    tiles +=
        llvm::divideCeil(layer.weights.size(), &layer == &layers.back() ? device::kQuad : device::kTile) *
        llvm::divideCeil(layer.weights.front().size(),
                         &layer == &layers.front() ? device::kQuad : device::kTile);
  return Gpu::kCalls.perStagedTile * static_cast<double>(tiles * (precision == Precision::Split ? 3 : 1));
}

ModelCode Candidate::code(const Region& region) const {
  const bool runsPerThread = threadCost(*this) < sureCost(region);
  const bool isAlone = llvm::all_of(outputs, [](const Readout& output) { return output.bypass.empty(); });
  return {.constants = text("  {0}  static const ::uint4 weights[] = {{{1}\n  };\n", shapeCode(*this),
                            weightLines(*this)),
          .setup = text("  const rt::Network<Shape, rt::InPartialWarp::{0}{1}> network(weights);\n",
                        runsPerThread ? "PerThread" : "Exact", isAlone ? ", /*IsAlone=*/true" : ""),
          .body = networkBody(region, *this, {literal, /*areFixed=*/true}),
          .servesPartialWarps = runsPerThread,
          .guards = guardsByFeatures(region, *this)};
}

std::optional<ModelData> Candidate::data(const Region& region) const {
  ModelData data{.shape = shapeCode(*this)};
  for (const WeightVector& vector : packWeights(*this)) llvm::append_range(data.weights, vector);
  const auto store = [&](double value, ScalarType type) { return data.add(value, type); };
  data.body =
      "  const Network network(model.weights());\n" + networkBody(region, *this, {store, /*areFixed=*/false});
  return data;
}

} // namespace approxcc
