#pragma once

#include "errors.h"
#include "technique/network/candidate.h"

#include <random>

namespace approxcc {

/// y = 2 * x0 + 1 on [-1, 1], with no hidden layer.
inline Candidate lineCandidate() {
  Candidate candidate;
  candidate.domain = {{"x0", -1, 1, {}}};
  candidate.features = {Feature{}};
  candidate.layers = {Layer{{{2}}, {1}}};
  candidate.outputs = {Readout{.name = "y"}};
  candidate.errors = {{.output = "y",
                       .metrics = {{Metric::L2, 0.00123}, {Metric::MaxAbs, 0.5}},
                       .worst = {{{0.25}, 1.5, 1.75}}}};
  return candidate;
}

inline Layer randomLayer(std::mt19937& random, std::size_t inputs, std::size_t units) {
  std::normal_distribution<float> normal(0, 1 / std::sqrt(static_cast<float>(inputs)));
  Layer layer{std::vector(units, std::vector<float>(inputs)), std::vector<float>(units)};
  for (auto& row : layer.weights)
    for (float& weight : row) weight = normal(random);
  for (float& bias : layer.biases) bias = normal(random);
  return layer;
}

inline Candidate randomCandidate(std::mt19937& random, std::size_t depth, std::size_t width) {
  Candidate candidate = lineCandidate();
  candidate.layers.clear();
  for (std::size_t i = 0; i <= depth; ++i)
    candidate.layers.push_back(randomLayer(random, i == 0 ? 1 : width, i == depth ? 1 : width));
  return candidate;
}

inline Region regionFor(const Candidate& candidate, ScalarType inputType = ScalarType::Float,
                        ScalarType outputType = ScalarType::Float) {
  Region region;
  region.name = "line";
  for (const InputDomain& domain : candidate.domain) region.inputs.push_back({{domain.input, inputType}});
  for (const Readout& output : candidate.outputs)
    region.outputs.push_back({{output.name, outputType}, Metric::L2});
  return region;
}

} // namespace approxcc
