// The definition of a layer, in fp64. It shares no code with the convolutions that it checks.
#pragma once

#include "../../harness/cuda/each.h"
#include "layer.h"

__global__ void convolveDirectly(Shape shape, const float* input, const float* filters, const float* scale,
                                 const float* shift, double* output) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  const int pixel = index / shape.outChannels, out = index % shape.outChannels;
  if (pixel >= shape.pixels()) return;
  const int y = pixel / shape.side % shape.side, x = pixel % shape.side, reach = shape.window / 2;
  double sum = 0;
  for (int dy = -reach; dy <= reach; ++dy)
    for (int dx = -reach; dx <= reach; ++dx) {
      if (y + dy < 0 || y + dy >= shape.side || x + dx < 0 || x + dx >= shape.side) continue;
      const int tap = (dy + reach) * shape.window + dx + reach;
      for (int in = 0; in < shape.inChannels; ++in)
        sum += double{input[(pixel + dy * shape.side + dx) * shape.inChannels + in]} *
               filters[(tap * shape.inChannels + in) * shape.outChannels + out];
    }
  const double value = sum * scale[out] + shift[out];
  output[index] = shape.relu && value < 0 ? 0 : value;
}

class Reference {
public:
  explicit Reference(const Layer& layer) : layer(layer) {
    const int outputs = layer.shape.outputs();
    double* output = harness::allocate<double>(outputs);
    convolveDirectly<<<harness::blocksFor(outputs, 256), 256>>>(layer.shape, layer.input, layer.filters,
                                                                layer.scale, layer.shift, output);
    harness::check(cudaGetLastError());
    exact = harness::download(output, outputs);
  }

  /// The l2 error of the layer's present output. Ends the program if that is all zeros, or over `tolerance`.
  double checkedError(const std::string& variant, double tolerance) const {
    harness::check(cudaGetLastError());
    const std::vector<float> found = harness::download(layer.output, exact.size());
    double squaredError = 0, squaredNorm = 0;
    bool isAllZeros = true;
    for (size_t i = 0; i < exact.size(); ++i) {
      squaredError += (found[i] - exact[i]) * (found[i] - exact[i]);
      squaredNorm += exact[i] * exact[i];
      isAllZeros &= found[i] == 0;
    }
    if (isAllZeros) harness::fail(variant.c_str(), "the output is all zeros");
    const double error = std::sqrt(squaredError / squaredNorm);
    if (error <= tolerance) return error;
    char why[96];
    std::snprintf(why, sizeof why, "the l2 error against fp64 is %.3g, and the tolerance %.3g", error,
                  tolerance);
    harness::fail(variant.c_str(), why);
  }

  double eachError() const {
    return harness::eachError(exact, harness::download(layer.output, exact.size()));
  }

private:
  const Layer& layer;
  std::vector<double> exact;
};
