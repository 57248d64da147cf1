// A convolution layer: its shape, and seeded random inputs and weights.
#pragma once

#include "../../harness/cuda/bits.h"
#include "../../harness/cuda/launch.h"
#include "../../harness/cuda/options.h"

/// Images are NHWC and square, and padded with zeros so that the output is as large as the input.
struct Shape {
  int window; // 3 or 1
  int inChannels, outChannels;
  bool relu;
  int batch, side;

  __host__ __device__ int pixels() const { return batch * side * side; }
  int outputs() const { return pixels() * outChannels; }
  std::string name() const {
    return std::to_string(window) + "x" + std::to_string(window) + "-" + std::to_string(inChannels) + "-" +
           std::to_string(outChannels) + (relu ? "-relu" : "");
  }
};

/// Reads a list such as `3x3-128-128-relu,1x1-128-512`.
inline std::vector<Shape> parseShapes(std::string list, int batch, int side) {
  if (list == "3x3") list = "3x3-128-128-relu,3x3-256-256-relu";
  if (list == "1x1") list = "1x1-512-128-relu,1x1-128-512,1x1-1024-256-relu,1x1-256-1024";
  std::vector<Shape> shapes;
  for (size_t start = 0; start <= list.size();) {
    const std::string name = list.substr(start, list.find(',', start) - start);
    start += name.size() + 1;
    Shape shape{0, 0, 0, name.find("-relu") != std::string::npos, batch, side};
    std::sscanf(name.c_str(), "%1dx%*1d-%4d-%4d", &shape.window, &shape.inChannels, &shape.outChannels);
    if (shape.name() != name || (shape.window != 1 && shape.window != 3) || shape.inChannels < 1 ||
        shape.outChannels < 1)
      harness::Options::refuse("'" + name + "' is no layer such as 3x3-128-128-relu or 1x1-128-512");
    // Kernels index with int, and a grid has at most 65,535 rows of blocks.
    const double paddedPixels = double(batch) * (side + 3) * (side + 3);
    if (paddedPixels > 1e6 || 2.25 * paddedPixels * std::max(shape.inChannels, shape.outChannels) > 2e9 ||
        36.0 * shape.inChannels * shape.outChannels > 2e9)
      harness::Options::refuse(name + " is too large at this batch and side");
    shapes.push_back(shape);
  }
  return shapes;
}

struct Layer {
  Layer(const Shape& shape, harness::Bits& random) : shape(shape) {
    const int terms = shape.window * shape.window * shape.inChannels;
    input = harness::upload(random.bell(shape.pixels() * shape.inChannels, 1));
    hostFilters = random.bell(terms * shape.outChannels, std::sqrt(2.f / terms));
    filters = harness::upload(hostFilters);
    scale = harness::upload(random.bell(shape.outChannels, 0.1f, 1));
    shift = harness::upload(random.bell(shape.outChannels, 0.1f));
    output = harness::allocate<float>(shape.outputs());
  }

  Shape shape;
  std::vector<float> hostFilters; // [row][column][input channel][output channel]
  const float *input, *filters;
  const float *scale, *shift; // Batch normalisation, with its mean and variance folded in.
  float* output;
};
