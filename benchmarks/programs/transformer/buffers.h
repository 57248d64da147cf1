// The model's device memory. Each array has a row for each token, in the order [position][sequence], which puts
// the heads of all sequences at one stride.
#pragma once

#include "architecture.h"
#include "norm.cuh"

using Bf16 = __nv_bfloat16;

inline Normalised allocateNormalised(int tokens, int width) {
  using harness::allocate;
  return {allocate<float>(tokens * width), allocate<float>(tokens), allocate<Bf16>(tokens * width)};
}

/// What a block's backward pass needs of its forward pass.
struct BlockActivations {
  BlockActivations(const Architecture& sizes, int tokens)
      : attentionInput(allocateNormalised(tokens, sizes.width)),
        queriesKeysValues(harness::allocate<float>(tokens * 3 * sizes.width)),
        weights(harness::allocate<float>(tokens * sizes.heads * sizes.context)),
        mixed(harness::allocate<Bf16>(tokens * sizes.width)),
        gateInput(allocateNormalised(tokens, sizes.width)),
        hidden(harness::allocate<Bf16>(tokens * 2 * sizes.hiddenWidth())),
        gated(harness::allocate<Bf16>(tokens * sizes.hiddenWidth())) {}

  Normalised attentionInput;
  float *queriesKeysValues, *weights;
  Bf16* mixed;
  Normalised gateInput;
  Bf16 *hidden, *gated;
};

struct Activations {
  Activations(const Architecture& sizes, int batch, int tokens)
      : bytes(harness::allocate<unsigned char>(tokens + batch)),
        oneHot(harness::allocate<Bf16>(tokens * kVocabulary)),
        stream(harness::allocate<float>(tokens * sizes.width)),
        wideMixed(harness::allocate<float>(tokens * sizes.width)),
        outputInput(allocateNormalised(tokens, sizes.width)),
        logits(harness::allocate<float>(tokens * kVocabulary)), losses(harness::allocate<float>(tokens)) {
    for (int layer = 0; layer < sizes.layers; ++layer) blocks.emplace_back(sizes, tokens);
  }

  unsigned char* bytes; // With one more position, so that the targets start at the second.
  Bf16* oneHot;
  float *stream, *wideMixed;
  std::vector<BlockActivations> blocks;
  Normalised outputInput;
  float *logits, *losses;
};

/// The gradients of activations. All blocks share them.
struct ActivationGradients {
  ActivationGradients(const Architecture& sizes, int tokens)
      : logits(harness::allocate<Bf16>(tokens * kVocabulary)),
        normalised(harness::allocate<float>(tokens * sizes.width)),
        stream(harness::allocate<float>(tokens * sizes.width)),
        narrowStream(harness::allocate<Bf16>(tokens * sizes.width)),
        gated(harness::allocate<Bf16>(tokens * sizes.hiddenWidth())),
        hidden(harness::allocate<Bf16>(tokens * 2 * sizes.hiddenWidth())),
        mixed(harness::allocate<float>(tokens * sizes.width)),
        pairs(harness::allocate<float>(tokens * sizes.heads * sizes.context)),
        queriesKeysValues(harness::allocate<float>(tokens * 3 * sizes.width)),
        narrowQueriesKeysValues(harness::allocate<Bf16>(tokens * 3 * sizes.width)) {}

  Bf16* logits;
  float *normalised, *stream;
  Bf16 *narrowStream, *gated, *hidden;
  float *mixed, *pairs, *queriesKeysValues;
  Bf16* narrowQueriesKeysValues;
};
