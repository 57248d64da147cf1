#include "technique/network/fused_feature.h"

#include "ir/scalar.h"
#include "support/error.h"

#include <llvm/ADT/APFloat.h>

#include <algorithm>
#include <cmath>

namespace approxcc {
namespace {

/// Whether its errors are so large that a feature's last bits add nothing to them.
bool isCoarse(const Candidate& candidate) {
  constexpr double kLeastError = 1e-4;
  for (std::size_t output = 0; output < candidate.errors.size(); ++output)
    if (candidate.heldOutError(output, Metric::L2) < kLeastError) return false;
  return candidate.precision != Precision::Split;
}

/// As the runtime's `fusedFeature` rounds it.
float sizeAt(const FusedFeature& fused, float input) {
  llvm::APFloat value(input);
  value.fusedMultiplyAdd(llvm::APFloat(fused.scale), llvm::APFloat(fused.offset),
                         llvm::APFloat::rmTowardNegative);
  return std::abs(value.convertToFloat());
}

/// A feature never turns back, so the ends and the floats beside them decide for all others.
std::optional<float> boundBetween(const FusedFeature& fused, float low, float high) {
  const float inside = std::max(sizeAt(fused, low), sizeAt(fused, high));
  const float outside = std::min(sizeAt(fused, std::nextafter(low, -HUGE_VALF)),
                                 sizeAt(fused, std::nextafter(high, HUGE_VALF)));
  return inside < outside ? std::optional(inside) : std::nullopt;
}

/// Moves the last bits of the two constants until the feature's size tells the domain exactly.
FusedFeature withBound(const FusedFeature& plain, const Feature& feature, const InputDomain& domain) {
  constexpr int kTries = 33;
  constexpr double kStep = 0x1p-24, kLargestShift = 0x1p-20;
  const auto outwards = [](int turn) { return kStep * (turn % 2 == 0 ? -0.5 * turn : 0.5 * (turn + 1)); };
  for (int ofScale = 0; ofScale < kTries; ++ofScale)
    for (int ofOffset = 0; ofOffset < kTries; ++ofOffset) {
      FusedFeature moved{static_cast<float>(plain.scale * (1 + outwards(ofScale))),
                         static_cast<float>(plain.offset + outwards(ofOffset)), std::nullopt};
      const auto shiftAt = [&](double x) {
        return std::abs((x * moved.scale) + moved.offset - ((x - feature.center) * feature.scale));
      };
      if (std::max(shiftAt(domain.low), shiftAt(domain.high)) > kLargestShift) continue;
      moved.largest = boundBetween(moved, static_cast<float>(domain.low), static_cast<float>(domain.high));
      if (moved.largest) return moved;
    }
  return plain;
}

} // namespace

std::string FusedFeature::code(const std::string& transformed) const {
  return text("rt::fusedFeature({0}, {1}, {2})", transformed, literal(scale, ScalarType::Float),
              literal(offset, ScalarType::Float));
}

std::optional<FusedFeature> fusedFeatureOf(const Feature& feature, ScalarType type,
                                           const Candidate& candidate) {
  constexpr double kLargestOffset = 8;
  const double offset = -feature.center * feature.scale;
  if (isWide(type) || !isCoarse(candidate) || std::abs(offset) > kLargestOffset) return std::nullopt;
  const FusedFeature plain{static_cast<float>(feature.scale), static_cast<float>(offset), std::nullopt};
  if (type != ScalarType::Float || feature.transform != InputTransform::Linear || feature.minus) return plain;
  const InputDomain& domain = candidate.domain[feature.input];
  return domain.isAny || !domain.values.empty() ? plain : withBound(plain, feature, domain);
}

std::map<std::size_t, std::string> guardsByFeatures(const Region& region, const Candidate& candidate) {
  std::map<std::size_t, std::string> guards;
  for (const Feature& feature : candidate.features) {
    if (feature.isPolar()) continue;
    const ScalarType type = region.inputs[feature.input].type;
    if (const auto fused = fusedFeatureOf(feature, type, candidate); fused && fused->largest)
      guards[feature.input] =
          text("inside = rt::stillSmall(inside, {0}, {1})", fused->code(inputCode(feature.input, type)),
               literal(*fused->largest, type));
  }
  return guards;
}

} // namespace approxcc
