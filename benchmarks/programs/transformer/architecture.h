// The model's sizes, and where each of its parameters lies in one flat array.
#pragma once

#include "../../harness/cuda/bits.h"

#include <algorithm>
#include <cmath>

constexpr int kVocabulary = 256;

struct Architecture {
  int context = 512, width = 192, layers = 4, heads = 4;

  int headWidth() const { return width / heads; }
  /// Of the gated layer: 8/3 of the width gives it as many weights as a plain one of four times the width.
  int hiddenWidth() const { return (8 * width / 3 + 7) / 8 * 8; }

  /// Why there can be no such model, or null.
  const char* flaw() const {
    if (context < 1 || context > 4096) return "the context must be from 1 to 4096";
    if (width < 2 || width > 1024) return "the width must be from 2 to 1024";
    if (layers < 1 || layers > 32) return "there must be from 1 to 32 layers";
    if (heads < 1 || width % heads != 0) return "the number of heads must divide the width";
    return nullptr;
  }
};

/// A dense layer's weights: a row for each input.
struct Dense {
  int offset, inputs, outputs;
};

struct Norm {
  int gain, bias; // Offsets.
};

struct Block {
  Dense queriesKeysValues; // Its outputs are [head][query, key, value][head width].
  Dense projection;
  Dense up; // Its outputs are [gate, value][hidden width].
  Dense down;
  Norm attentionNorm, gateNorm;
  int positionBias; // The offset of [head][distance back from the query].
};

/// All matrices come first, and then all vectors, because the optimiser treats the two differently.
struct Layout {
  explicit Layout(const Architecture& sizes) : blocks(sizes.layers) {
    const int width = sizes.width, hidden = sizes.hiddenWidth();
    embedding = dense(kVocabulary, width);
    for (Block& block : blocks) {
      block.queriesKeysValues = dense(width, 3 * width);
      block.projection = dense(width, width);
      block.up = dense(width, 2 * hidden);
      block.down = dense(hidden, width);
    }
    output = dense(width, kVocabulary);
    matrixCount = count;
    for (Block& block : blocks) {
      block.attentionNorm = {take(width), take(width)};
      block.gateNorm = {take(width), take(width)};
      block.positionBias = take(sizes.heads * sizes.context);
    }
    finalNorm = {take(width), take(width)};
  }

  int vectorCount() const { return count - matrixCount; }

  Dense embedding, output;
  std::vector<Block> blocks;
  Norm finalNorm;
  int matrixCount = 0, count = 0;

private:
  int take(int size) { return (count += size) - size; }
  Dense dense(int inputs, int outputs) { return {take(inputs * outputs), inputs, outputs}; }
};

inline std::vector<float> initialWeights(const Architecture& sizes, int seed) {
  const Layout layout(sizes);
  harness::Bits random(seed);
  std::vector<float> weights(layout.count);
  const auto draw = [&](const Dense& dense, float gain) {
    const std::vector<float> values =
        random.bell(dense.inputs * dense.outputs, gain / std::sqrt(dense.inputs));
    std::copy(values.begin(), values.end(), &weights[dense.offset]);
  };
  const auto reset = [&](const Norm& norm) { std::fill_n(&weights[norm.gain], sizes.width, 1.f); };

  // Small branches leave the residual stream mostly the embedding at first.
  const float branchGain = 0.5f / std::sqrt(2 * sizes.layers);
  draw(layout.embedding, 4);
  for (const Block& block : layout.blocks) {
    draw(block.queriesKeysValues, 0.7f);
    draw(block.projection, branchGain);
    draw(block.up, 1);
    draw(block.down, branchGain);
    reset(block.attentionNorm);
    reset(block.gateNorm);
    // The first head starts out looking nearby, and each later one farther back.
    for (int head = 0; head < sizes.heads; ++head)
      for (int distance = 0; distance < sizes.context; ++distance)
        weights[block.positionBias + head * sizes.context + distance] =
            -2.5f * (sizes.heads - head) / sizes.heads * std::log1p(distance);
  }
  reset(layout.finalNorm);
  draw(layout.output, 0.5f);
  return weights;
}
