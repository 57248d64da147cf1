// The transformer on the GPU: its forward pass, its backward pass and the optimiser's step.
#pragma once

#include "attention.cuh"
#include "attention_weights.cuh"
#include "buffers.h"
#include "bytes.cuh"
#include "checkpoint.h"
#include "gate.cuh"
#include "optimiser.cuh"
#include "text.h"
#include "timeline.h"

/// How a model is run. Unlike its Architecture, this is no part of a checkpoint.
struct Execution {
  int batch, threads;
  AttentionBy attention;
};

class Model {
public:
  Model(const Checkpoint& state, const Execution& execution)
      : sizes(state.sizes), layout(sizes), batch(execution.batch), tokens(batch * sizes.context),
        slices(std::min(kMostSlices, (tokens + 31) / 32)), grids{execution.threads},
        attention(execution.attention, blas, batch * sizes.heads, sizes.context, sizes.headWidth()),
        weights(harness::upload(state.weights)), momenta(harness::upload(state.momenta)),
        gradients(harness::allocate<float>(layout.count)),
        vectorSlices(harness::allocate<float>(slices * layout.vectorCount())),
        narrowWeights(harness::allocate<Bf16>(layout.matrixCount)), values(sizes, batch, tokens),
        backward(sizes, tokens) {
    toBf16(weights, narrowWeights, layout.matrixCount);
  }

  void predict(const Batch& bytes) {
    harness::check(cudaMemcpyAsync(values.bytes, bytes.data(), bytes.size(), cudaMemcpyHostToDevice));
    encodeOneHot<<<grids.forItems(tokens * kVocabulary), grids.threads>>>(values.bytes, values.oneHot,
                                                                          tokens);
    launched("encodeOneHot");
    apply(layout.embedding, values.oneHot, values.stream);
    for (int layer = 0; layer < sizes.layers; ++layer) {
      attend(layout.blocks[layer], values.blocks[layer]);
      applyGate(layout.blocks[layer], values.blocks[layer]);
    }
    apply(layout.finalNorm, values.outputInput);
    apply(layout.output, values.outputInput.output, values.logits);
  }

  /// Finds the gradient of the summed loss of the last prediction.
  void differentiate() {
    harness::check(cudaMemsetAsync(backward.stream, 0, tokens * sizes.width * sizeof(float)));
    crossEntropyBackward<<<grids.forRows(tokens), grids.threads>>>(values.logits, targets(), backward.logits,
                                                                   tokens);
    launched("crossEntropyBackward");
    reverse(layout.output, values.outputInput.output, backward.logits, backward.normalised);
    reverse(layout.finalNorm, values.outputInput);
    for (int layer = sizes.layers - 1; layer >= 0; --layer) {
      reverseGate(layout.blocks[layer], values.blocks[layer]);
      reverseAttention(layout.blocks[layer], values.blocks[layer]);
    }
    findWeightGradient(layout.embedding, values.oneHot, backward.narrowStream);
    addSlices<<<grids.forItems(layout.vectorCount()), grids.threads>>>(
        vectorSlices, gradients + layout.matrixCount, layout.vectorCount(), slices);
    launched("addSlices");
  }

  void learn(const Batch& bytes, float rate) {
    predict(bytes);
    differentiate();
    stepBySign<<<grids.forItems(layout.count), grids.threads>>>(weights, momenta, gradients, narrowWeights,
                                                                layout.count, layout.matrixCount, rate);
    launched("stepBySign");
  }

  /// The mean loss of the last prediction.
  double bitsPerByte() {
    crossEntropy<<<grids.forRows(tokens), grids.threads>>>(values.logits, targets(), values.losses, tokens);
    launched("crossEntropy");
    double nats = 0;
    for (const float loss : harness::download(values.losses, tokens)) nats += loss;
    return nats / tokens / std::log(2.0);
  }

  /// For the byte after `position` of the first sequence.
  std::vector<float> logits(int position) const {
    return harness::download(values.logits + position * batch * kVocabulary, kVocabulary);
  }

  std::vector<float> gradient() const { return harness::download(gradients, layout.count); }

  Checkpoint state(int step) const {
    return {sizes, step, harness::download(weights, layout.count), harness::download(momenta, layout.count)};
  }

  /// While it is set, it gets a mark after each kernel.
  Timeline* timeline = nullptr;

private:
  void attend(const Block& block, const BlockActivations& kept) {
    apply(block.attentionNorm, kept.attentionInput);
    apply(block.queriesKeysValues, kept.attentionInput.output, kept.queriesKeysValues);
    const Split inputs = split(kept.queriesKeysValues);
    attention.dot(inputs.queries, inputs.keys, kept.weights, scoreScale());
    launched("dotPairs");
    weighScores<<<grids.forRows(tableRows()), grids.threads>>>(kept.weights, weights + block.positionBias,
                                                               tableRows(), sizes.context, sizes.heads,
                                                               attention.readsWholeTables());
    launched("weighScores");
    attention.fromEarlier(kept.weights, inputs.values, {values.wideMixed, sizes.headWidth()}, 1);
    launched("mixEarlier");
    toBf16(values.wideMixed, kept.mixed, tokens * sizes.width);
    apply(block.projection, kept.mixed, values.stream, kAdd);
  }

  void reverseAttention(const Block& block, const BlockActivations& kept) {
    reverse(block.projection, kept.mixed, backward.narrowStream, backward.mixed);
    const HeadVectors mixed{backward.mixed, sizes.headWidth()};
    const Split inputs = split(kept.queriesKeysValues), inputGradients = split(backward.queriesKeysValues);
    attention.fromLater(kept.weights, mixed, inputGradients.values, 1);
    launched("mixLater");
    attention.dot(mixed, inputs.values, backward.pairs, 1);
    launched("dotPairs");
    weighScoresBackward<<<grids.forRows(tableRows()), grids.threads>>>(
        kept.weights, backward.pairs, tableRows(), sizes.context, attention.readsWholeTables());
    launched("weighScoresBackward");
    positionBiasGradient<<<dim3(grids.forItems(sizes.heads * sizes.context), slices), grids.threads>>>(
        backward.pairs, slicesOf(block.positionBias), layout.vectorCount(), batch, sizes.context,
        sizes.heads);
    launched("positionBiasGradient");
    attention.fromEarlier(backward.pairs, inputs.keys, inputGradients.queries, scoreScale());
    launched("mixEarlier");
    attention.fromLater(backward.pairs, inputs.queries, inputGradients.keys, scoreScale());
    launched("mixLater");
    toBf16(backward.queriesKeysValues, backward.narrowQueriesKeysValues, tokens * 3 * sizes.width);
    reverse(block.queriesKeysValues, kept.attentionInput.output, backward.narrowQueriesKeysValues,
            backward.normalised);
    reverse(block.attentionNorm, kept.attentionInput);
  }

  void applyGate(const Block& block, const BlockActivations& kept) {
    apply(block.gateNorm, kept.gateInput);
    apply(block.up, kept.gateInput.output, kept.hidden);
    const int pairs = sizes.hiddenWidth() / 2;
    gate<<<grids.forItems(tokens * pairs), grids.threads>>>(paired(kept.hidden), paired(kept.gated), tokens,
                                                            pairs);
    launched("gate");
    apply(block.down, kept.gated, values.stream, kAdd);
  }

  void reverseGate(const Block& block, const BlockActivations& kept) {
    reverse(block.down, kept.gated, backward.narrowStream, backward.gated);
    const int pairs = sizes.hiddenWidth() / 2;
    gateBackward<<<grids.forItems(tokens * pairs), grids.threads>>>(
        paired(kept.hidden), paired(backward.gated), paired(backward.hidden), tokens, pairs);
    launched("gateBackward");
    reverse(block.up, kept.gateInput.output, backward.hidden, backward.normalised);
    reverse(block.gateNorm, kept.gateInput);
  }

  /// Normalises the residual stream.
  void apply(const Norm& norm, const Normalised& to) {
    normalise<<<grids.forRows(tokens), grids.threads>>>(values.stream, weights + norm.gain,
                                                        weights + norm.bias, to, tokens, sizes.width);
    launched("normalise");
  }

  /// Takes `backward.normalised` back to the residual stream.
  void reverse(const Norm& norm, const Normalised& kept) {
    normParameterGradients<<<dim3(grids.forItems(sizes.width), slices), grids.threads>>>(
        backward.normalised, kept.standard, slicesOf(norm.gain), slicesOf(norm.bias), layout.vectorCount(),
        tokens, sizes.width);
    launched("normParameterGradients");
    normaliseBackward<<<grids.forRows(tokens), grids.threads>>>(backward.normalised, weights + norm.gain,
                                                                kept.standard, kept.factor, backward.stream,
                                                                backward.narrowStream, tokens, sizes.width);
    launched("normaliseBackward");
  }

  static constexpr bool kAdd = true;

  template <class Number>
  void apply(const Dense& dense, const Bf16* input, Number* output, bool adds = false) {
    harness::Product product{tokens, dense.outputs, dense.inputs};
    product.accumulates = adds;
    blas.multiply(product, {input, dense.inputs}, matrixOf(dense), {output, dense.outputs});
    launched("dense layers");
  }

  template <class Number>
  void reverse(const Dense& dense, const Bf16* input, const Bf16* outputGradient, Number* inputGradient) {
    findWeightGradient(dense, input, outputGradient);
    blas.multiply({tokens, dense.inputs, dense.outputs}, {outputGradient, dense.outputs},
                  matrixOf(dense).transposed(), {inputGradient, dense.inputs});
    launched("dense layers");
  }

  void findWeightGradient(const Dense& dense, const Bf16* input, const Bf16* outputGradient) {
    blas.multiply({dense.inputs, dense.outputs, tokens}, harness::Matrices(input, dense.inputs).transposed(),
                  {outputGradient, dense.outputs}, {gradients + dense.offset, dense.outputs});
    launched("dense layers");
  }

  void toBf16(const float* wide, Bf16* copy, int count) {
    narrow<<<grids.forItems(count), grids.threads>>>(wide, copy, count);
    launched("narrow");
  }

  void launched(const char* kernel) {
    const cudaError_t status = cudaGetLastError();
    if (status != cudaSuccess) harness::fail(kernel, cudaGetErrorString(status));
    if (timeline) timeline->mark(kernel);
  }

  struct Split {
    HeadVectors queries, keys, values;
  };
  Split split(float* all) const {
    const int width = sizes.headWidth();
    return {{all, 3 * width}, {all + width, 3 * width}, {all + 2 * width, 3 * width}};
  }

  static __nv_bfloat162* paired(Bf16* numbers) { return reinterpret_cast<__nv_bfloat162*>(numbers); }
  harness::Matrices matrixOf(const Dense& dense) const {
    return {narrowWeights + dense.offset, dense.outputs};
  }
  float* slicesOf(int offset) const { return vectorSlices + (offset - layout.matrixCount); }
  const unsigned char* targets() const { return values.bytes + batch; }
  int tableRows() const { return tokens * sizes.heads; }
  float scoreScale() const { return 1 / std::sqrt(static_cast<float>(sizes.headWidth())); }

  const Architecture sizes;
  const Layout layout;
  const int batch, tokens, slices;
  const Grids grids;
  const harness::Blas blas;
  const AttentionProducts attention;
  float *weights, *momenta, *gradients, *vectorSlices;
  Bf16* narrowWeights;
  Activations values;
  ActivationGradients backward;
};
