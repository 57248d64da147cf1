#include "technique/network/arithmetic.h"
#include "technique/network/candidate.h"
#include "technique/network/transforms.h"

namespace approxcc {
namespace {

constexpr std::size_t kFeaturesPerStep = 4;
constexpr std::size_t kActivationsPerStep = 16;
/// Sums are made for so many units at once, in registers.
constexpr std::size_t kUnitsAtOnce = 8;

using Values = std::array<double, kMaxColumns + kUnitsAtOnce>;
using Group = std::array<double, kUnitsAtOnce>;

/// A layer's inputs as the tensor cores get them. Only split precision uses `low`.
struct Operands {
  Values high;
  Values low;

  void set(std::size_t index, double value, Precision precision) {
    high[index] = roundToHalf(value);
    if (precision == Precision::Split) low[index] = roundToHalf(value - high[index]);
  }
};

/// Each `high[k]` and `low[k]` holds the weights from input `k` to a group of units.
struct UnitGroup {
  std::vector<Group> high;
  std::vector<Group> low;
  Group start{};
};

class TensorLayer {
public:
  TensorLayer(const Layer& layer, Precision precision, bool isFirst, bool isLast)
      : inputs(layer.weights.front().size()), stepSize(isFirst ? kFeaturesPerStep : kActivationsPerStep),
        isSplit(precision == Precision::Split), hasHalfSums(precision == Precision::Half && !isLast) {
    for (std::size_t unit = 0; unit < layer.weights.size(); ++unit) {
      const std::size_t place = unit % kUnitsAtOnce;
      if (place == 0) groups.push_back({std::vector<Group>(inputs), std::vector<Group>(inputs)});
      UnitGroup& group = groups.back();
      if (!isLast) group.start[place] = hasHalfSums ? roundToHalf(layer.biases[unit]) : layer.biases[unit];
      for (std::size_t k = 0; k < inputs; ++k) {
        const SplitHalf weight = splitHalf(layer.weights[unit][k]);
        group.high[k][place] = weight.high;
        group.low[k][place] = weight.low;
      }
    }
  }

  /// The last layer's sums leave its biases out.
  void sum(const Operands& in, Values& out) const {
    double* next = out.data();
    for (const UnitGroup& group : groups) {
      Group sums = group.start;
      for (std::size_t first = 0; first < inputs; first += stepSize) {
        if (isSplit) {
          addStep(sums, in.low, group.high, first);
          addStep(sums, in.high, group.low, first);
        }
        addStep(sums, in.high, group.high, first);
      }
      next = std::ranges::copy(sums, next).out;
    }
  }

private:
  /// One tensor-core instruction: exact products, and one rounding of their sum.
  void addStep(Group& sums, const Values& in, const std::vector<Group>& weights, std::size_t first) const {
    Group exact = sums;
    for (std::size_t k = first; k < std::min(first + stepSize, inputs); ++k) {
#pragma GCC unroll 8
      for (std::size_t n = 0; n < kUnitsAtOnce; ++n) exact[n] += in[k] * weights[k][n];
    }
    for (std::size_t n = 0; n < kUnitsAtOnce; ++n)
      sums[n] = hasHalfSums ? roundToHalf(exact[n]) : truncateToFloat(exact[n]);
  }

  std::size_t inputs;
  std::size_t stepSize;
  bool isSplit;
  bool hasHalfSums;
  std::vector<UnitGroup> groups;
};

class Evaluator {
public:
  Evaluator(const Region& region, const Candidate& candidate)
      : candidate(candidate), inputs(region.inputs), outputs(region.outputs) {
    for (const auto& [index, layer] : llvm::enumerate(candidate.layers))
      layers.emplace_back(layer, candidate.precision, index == 0, index + 1 == candidate.layers.size());
  }

  Emulator::result_type operator()(Row call) const {
    std::array<float, kMaxFeatures> featureStorage{};
    const std::span features(featureStorage.data(), candidate.features.size());
    std::ranges::transform(candidate.features, features.begin(), [&](const Feature& feature) {
      const double x = call[feature.input] - (feature.minus ? call[*feature.minus] : 0);
      return feature.isPolar() ? polarValue(feature, x, squaredDistance(candidate.features, call))
                               : featureValue(feature, inputs[feature.input].type, x);
    });

    std::array<float, kMaxColumns> columnStorage{};
    const std::span columns(columnStorage.data(), candidate.layers.back().biases.size());
    if (!runLayers(features, columns)) return std::nullopt;
    if (candidate.doubt && columns[candidate.doubt->column] > candidate.doubt->threshold) return std::nullopt;

    std::vector<double> results(outputs.size());
    for (std::size_t i = 0; i < results.size(); ++i) {
      const auto value = outputValue(candidate.outputs[i], outputs[i].type, features, columns);
      if (!value) return std::nullopt;
      results[i] = *value;
    }
    return results;
  }

private:
  /// False where a column is not finite.
  [[nodiscard]] bool runLayers(std::span<const float> features, std::span<float> columns) const {
    const Precision precision = candidate.precision;
    Operands operands;
    Values sums;
    for (std::size_t k = 0; k < features.size(); ++k) operands.set(k, features[k], precision);
    for (std::size_t index = 0; index + 1 < layers.size(); ++index) {
      layers[index].sum(operands, sums);
      for (std::size_t n = 0; n < candidate.layers[index].biases.size(); ++n)
        operands.set(n, activate(candidate.activation, precision, sums[n]), precision);
    }
    layers.back().sum(operands, sums);
    for (std::size_t n = 0; n < columns.size(); ++n)
      columns[n] = static_cast<float>(sums[n]) + candidate.layers.back().biases[n];
    return std::ranges::all_of(columns, [](float column) { return std::isfinite(column); });
  }

  Candidate candidate;
  std::vector<Input> inputs;
  std::vector<Output> outputs;
  std::vector<TensorLayer> layers;
};

} // namespace

Emulator Candidate::unguardedEmulator(const Region& region) const { return Evaluator(region, *this); }

} // namespace approxcc
