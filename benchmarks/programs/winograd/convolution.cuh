// Runs a layer, with the program's own products or with cuBLAS's in their place.
#pragma once

#include "../../harness/cuda/blas.h"
#include "layer.h"
#include "products.cuh"
#include "transforms.cuh"

/// What cuBLAS's 1×1 convolution leaves to do. A block takes one pixel.
__global__ void normalise(float* __restrict__ output, const float* __restrict__ scale,
                          const float* __restrict__ shift, int channels, bool relu) {
  float* pixel = output + blockIdx.x * channels;
#pragma unroll 4
  for (int channel = threadIdx.x; channel < channels; channel += blockDim.x) {
    const float value = pixel[channel] * scale[channel] + shift[channel];
    pixel[channel] = relu && value < 0 ? 0 : value;
  }
}

class Convolution {
public:
  Convolution(const Layer& layer, cudaStream_t stream) : layer(layer), shape(layer.shape), stream(stream) {
    if (!isWinograd()) return;
    tiles = shape.batch * tilesAcross(shape.side) * tilesAcross(shape.side);
    filterPoints = harness::upload(transformFilters(layer.hostFilters));
    inputPoints = harness::allocate<float>(kPoints * tiles * shape.inChannels);
    products = harness::allocate<float>(kPoints * tiles * shape.outChannels);
  }

  void run() const {
    transformTheInput();
    multiply();
    transformTheOutput();
  }

  void run(const harness::Blas& blas, cublasComputeType_t arithmetic) const {
    transformTheInput();
    multiply(blas, arithmetic);
    transformTheOutput();
    if (isWinograd()) return;
    normalise<<<shape.pixels(), kThreads, 0, stream>>>(layer.output, layer.scale, layer.shift,
                                                       shape.outChannels, shape.relu);
  }

  void multiply() const {
    const int rows = isWinograd() ? tiles : shape.pixels(), columns = shape.outChannels;
    const dim3 grid(harness::blocksFor(columns, kTile), harness::blocksFor(rows, kTile),
                    isWinograd() ? kPoints : 1);
    const dim3 block(kTile, kTile);
    if (isWinograd())
      multiplyPoints<<<grid, block, 0, stream>>>(inputPoints, filterPoints, products, rows, columns,
                                                 shape.inChannels);
    else
      convolvePointwise<<<grid, block, 0, stream>>>(layer.input, layer.filters, layer.scale, layer.shift,
                                                    layer.output, rows, columns, shape.inChannels,
                                                    shape.relu);
  }

  void multiply(const harness::Blas& blas, cublasComputeType_t arithmetic) const {
    const int in = shape.inChannels, out = shape.outChannels;
    harness::Product product{isWinograd() ? tiles : shape.pixels(), out, in, isWinograd() ? kPoints : 1};
    product.arithmetic = arithmetic;
    if (isWinograd())
      blas.multiply(product, {inputPoints, in, tiles * in}, {filterPoints, out, in * out},
                    {products, out, tiles * out});
    else
      blas.multiply(product, {layer.input, in}, {layer.filters, out}, {layer.output, out});
  }

  /// Fills all that a run writes with NaN, so that no variant passes on the results of the one before.
  void forget() const {
    harness::check(cudaMemsetAsync(layer.output, 0xff, shape.outputs() * sizeof(float), stream));
    if (isWinograd())
      harness::check(
          cudaMemsetAsync(products, 0xff, sizeof(float) * kPoints * tiles * shape.outChannels, stream));
  }

protected:
  static constexpr int kThreads = 128;

  bool isWinograd() const { return shape.window == 3; }

  void transformTheInput() const {
    if (!isWinograd()) return;
    const dim3 grid(tiles, harness::blocksFor(shape.inChannels, kThreads));
    transformInput<<<grid, kThreads, 0, stream>>>(layer.input, inputPoints, shape.side, shape.inChannels);
  }

  void transformTheOutput() const {
    if (!isWinograd()) return;
    const dim3 grid(tiles, harness::blocksFor(shape.outChannels, kThreads));
    transformOutput<<<grid, kThreads, 0, stream>>>(products, layer.scale, layer.shift, layer.output,
                                                   shape.side, shape.outChannels, shape.relu);
  }

  const Layer& layer;
  const Shape shape;
  cudaStream_t stream;
  int tiles = 0;
  float *filterPoints = nullptr, *inputPoints = nullptr, *products = nullptr;
};
