#include "technique/network/transforms.h"

#include "technique/network/arithmetic.h"

namespace approxcc {
namespace {

template <class Real> Real transformed(const Feature& feature, Real x) {
  switch (feature.transform) {
  case InputTransform::Log: return std::log2(x);
  case InputTransform::Asinh: return std::asinh(x * static_cast<Real>(1 / feature.parameter));
  case InputTransform::Sqrt: return std::sqrt(x);
  case InputTransform::Equals: return x == static_cast<Real>(feature.parameter) ? 1 : 0;
  default: break;
  }
  return x;
}

template <class Real> float featureIn(const Feature& feature, double x) {
  const Real t = transformed(feature, static_cast<Real>(x));
  return static_cast<float>((t - static_cast<Real>(feature.center)) * static_cast<Real>(feature.scale));
}

template <class Real>
Real outputIn(const Readout& output, std::span<const float> features, std::span<const float> columns) {
  if (output.transform == OutputTransform::Classes) {
    const auto scores = columns.subspan(output.column, output.classes.size());
    return static_cast<Real>(output.classes[std::ranges::max_element(scores) - scores.begin()]);
  }
  float bypass = 0;
  for (std::size_t k = 0; k < output.bypass.size(); ++k)
    bypass = std::fma(output.bypass[k], features[k], bypass);
  const float u = columns[output.column] + bypass;
  const Real t =
      std::fma(static_cast<Real>(u), static_cast<Real>(output.scale), static_cast<Real>(output.center));
  if (output.transform == OutputTransform::Linear) return t;
  return static_cast<Real>(output.parameter) *
         (output.transform == OutputTransform::Log ? std::exp2(t) : std::sinh(t));
}

} // namespace

float squaredDistance(std::span<const Feature> features, std::span<const double> inputs) {
  float sum = 0;
  for (const Feature& feature : features)
    if (feature.transform == InputTransform::Direction) {
      const auto difference = static_cast<float>(inputs[feature.input] - inputs[*feature.minus]);
      sum = std::fma(difference, difference, sum);
    }
  return sum;
}

float polarValue(const Feature& feature, double difference, float squared) {
  squared = std::max(squared, static_cast<float>(feature.parameter * feature.parameter));
  const float direction = static_cast<float>(difference) / std::sqrt(squared);
  if (feature.transform == InputTransform::Share) return featureIn<float>(feature, direction * direction);
  return featureIn<float>(feature, feature.minus ? direction : std::log2(squared));
}

float featureValue(const Feature& feature, ScalarType type, double x) {
  return isWide(type) ? featureIn<double>(feature, x) : featureIn<float>(feature, x);
}

std::optional<double> outputValue(const Readout& output, ScalarType type, std::span<const float> features,
                                  std::span<const float> columns) {
  double y =
      isWide(type) ? outputIn<double>(output, features, columns) : outputIn<float>(output, features, columns);
  if (output.overshoot && (std::isnan(y) || y < boundFor(*output.low - output.overshoot->below, type) ||
                           y > boundFor(*output.high + output.overshoot->above, type)))
    return std::nullopt;
  if (output.low) y = std::max(y, boundFor(*output.low, type));
  if (output.high) y = std::min(y, boundFor(*output.high, type));
  if (std::abs(y) <= traitsOf(type).largest) return roundToType(y, type);
  return std::nullopt;
}

} // namespace approxcc
