#pragma once

#include "technique/network/candidate.h"

#include <optional>
#include <span>

// The steps around the layers, as runtime/approxcc/network/transforms.h compute them.
namespace approxcc {

float featureValue(const Feature& feature, ScalarType type, double x);

/// Nothing where the type cannot hold the output.
std::optional<double> outputValue(const Readout& output, ScalarType type, std::span<const float> features,
                                  std::span<const float> columns);

/// Of the differences that the directions are of.
float squaredDistance(std::span<const Feature> features, std::span<const double> inputs);

/// A direction, its square, or a distance.
float polarValue(const Feature& feature, double difference, float squared);

} // namespace approxcc
