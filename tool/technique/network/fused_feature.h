#pragma once

#include "technique/network/candidate.h"

#include <map>
#include <optional>
#include <string>

namespace approxcc {

/// A feature in one multiply-add. It is within 2^-20 of the true one.
struct FusedFeature {
  float scale, offset;
  /// Set if the feature is at most this large just where its input is in the domain.
  std::optional<float> largest;

  [[nodiscard]] std::string code(const std::string& transformed) const;
};

/// None where the feature's last bits may matter.
std::optional<FusedFeature> fusedFeatureOf(const Feature& feature, ScalarType type,
                                           const Candidate& candidate);

/// By input: a guard that takes one comparison, of a feature that is computed anyway.
std::map<std::size_t, std::string> guardsByFeatures(const Region& region, const Candidate& candidate);

} // namespace approxcc
