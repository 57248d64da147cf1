#include "technique/network/packed_weights.h"

#include "technique/network/arithmetic.h"

namespace approxcc {
namespace {

constexpr std::size_t kTile = 16;
constexpr std::size_t kQuad = 4;

using Four = std::array<std::size_t, kQuad>;

/// The columns of a tile that lane `t` of a quad holds.
Four columnsOfLane(std::size_t first, std::size_t t) {
  const std::size_t left = first + (2 * t);
  return {left, left + 1, left + (kTile / 2), left + (kTile / 2) + 1};
}

Layer withHalvedWeights(Layer layer) {
  for (auto& unit : layer.weights)
    for (auto& weight : unit) weight /= 2;
  return layer;
}

class Packer {
public:
  explicit Packer(Precision precision) : precision(precision) {}

  void addLayer(const Layer& layer, bool isFirst, bool isLast) {
    const std::size_t blockSize = isLast ? kQuad : kTile;
    const std::size_t inputs = std::max<std::size_t>(layer.weights.front().size(), 1);
    for (std::size_t unit = 0; unit < layer.weights.size(); unit += blockSize) {
      if (!isLast) addHiddenBiases(layer, unit);
      for (std::size_t input = 0; input < inputs; input += isFirst ? kQuad : kTile) {
        const Tile tile{unit, blockSize / 2, input, isFirst};
        addTile(layer, tile, &SplitHalf::high);
        if (precision == Precision::Split) addTile(layer, tile, &SplitHalf::low);
      }
    }
    if (isLast)
      for (const float bias : layer.biases) addFloat(bias);
  }

  [[nodiscard]] std::vector<WeightVector> vectors() const {
    constexpr std::size_t kPerVector = 8;
    std::vector<WeightVector> result((pieces.size() + kPerVector - 1) / kPerVector);
    for (std::size_t i = 0; i < pieces.size(); ++i)
      result[i / kPerVector][i % kPerVector / 2] |= std::uint32_t{pieces[i]} << (i % 2 * 16);
    return result;
  }

private:
  struct Tile {
    std::size_t unit;
    std::size_t rows;
    std::size_t input;
    bool isOfFeatures;
  };

  void addFloat(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    pieces.push_back(static_cast<std::uint16_t>(bits));
    pieces.push_back(static_cast<std::uint16_t>(bits >> 16));
  }

  void addHiddenBiases(const Layer& layer, std::size_t first) {
    for (std::size_t t = 0; t < kQuad; ++t) {
      const Four units = columnsOfLane(first, t);
      if (precision == Precision::Half)
        for (const std::size_t i : {0, 1, 0, 1, 2, 3, 2, 3})
          pieces.push_back(halfBits(roundToHalf(layer.biases[units[i]])));
      else
        for (const std::size_t unit : units) addFloat(layer.biases[unit]);
    }
  }

  void addWeights(const Layer& layer, std::size_t unit, const Four& inputs, double SplitHalf::* part) {
    for (const std::size_t k : inputs) {
      const bool isPadding = unit >= layer.weights.size() || k >= layer.weights[unit].size();
      pieces.push_back(isPadding ? 0 : halfBits(splitHalf(layer.weights[unit][k]).*part));
    }
  }

  void addTile(const Layer& layer, const Tile& tile, double SplitHalf::* part) {
    const std::size_t k = tile.input;
    for (std::size_t unit = tile.unit; unit < tile.unit + tile.rows; ++unit)
      for (std::size_t t = 0; t < (tile.isOfFeatures ? 1 : kQuad); ++t) {
        const Four inputs = tile.isOfFeatures ? Four{k, k + 1, k + 2, k + 3} : columnsOfLane(k, t);
        addWeights(layer, unit, inputs, part);
        addWeights(layer, unit + tile.rows, inputs, part);
      }
  }

  Precision precision;
  std::vector<std::uint16_t> pieces;
};

} // namespace

std::vector<WeightVector> packWeights(const Candidate& candidate) {
  Packer packer(candidate.precision);
  const bool doublesActivations =
      candidate.activation == Activation::Cubic && candidate.precision == Precision::Half;
  for (std::size_t index = 0; index < candidate.layers.size(); ++index) {
    const Layer& layer = candidate.layers[index];
    packer.addLayer(doublesActivations && index != 0 ? withHalvedWeights(layer) : layer, index == 0,
                    index + 1 == candidate.layers.size());
  }
  return packer.vectors();
}

} // namespace approxcc
