#include "technique/network/network.h"

#include "support/error.h"
#include "technique/network/candidate.h"
#include "technique/trainer.h"

#include <approxcc/protocol/network_layout.h>

namespace approxcc {
namespace {

class NetworkTechnique final : public ModelTechnique {
public:
  NetworkTechnique() : ModelTechnique({.name = "network", .fitMember = "", .settingMember = "model"}) {}

  void checkInstalled() const override { checkTrainer(); }

  std::optional<std::string> whyNotOnTarget(const Region& region) const override {
    constexpr std::size_t kMostSharedBytes = 48 << 10;
    const Origin& origin = region.origin;
    if (!isStaged(origin)) return whyTooOld(origin, 700, "a network");
    if (origin.sharedBytes && *origin.sharedBytes + device::kStagingBytes <= kMostSharedBytes)
      return std::nullopt;
    return text("on sm_{0} a network takes {1} KB of shared memory, which {2}", origin.architecture / 10,
                device::kStagingBytes >> 10,
                origin.sharedBytes ? "a kernel that calls it does not have left"
                                   : "a kernel with dynamic shared memory, or under -rdc, may not have left");
  }

  std::optional<std::string> whyUnsuited(const Region& region) const override {
    if (region.inputs.size() <= kMaxValues) return std::nullopt;
    return text("it has {0} inputs, and a network takes up to {1}", region.inputs.size(), kMaxValues);
  }

  std::optional<std::string> whyNoGain(const Region& region) const override {
    return approxcc::whyNoGain(region, Gpu::kCalls.cheapestNetwork, names.name);
  }

  /// More values need a wider network, and make it less likely that any is good enough.
  Forecast forecast(const Region& region, std::size_t varyingInputs) const override {
    constexpr double kEasyValues = 8, kTightBudget = 1e-4, kChanceIfTight = 0.2;
    const auto values = static_cast<double>(varyingInputs + region.outputs.size());
    const double inPartialWarps = (1 - region.evidence.wholeWarps) * (Gpu::kCalls.partialWarpFactor - 1);
    const double cost = Gpu::kCalls.cheapestNetwork * (1 + (values / kEasyValues)) * (1 + inPartialWarps);
    return {timeLeftAt(region, cost), 0.9 * std::min(1.0, std::cbrt(kEasyValues / values)) *
                                          (region.budget < kTightBudget ? kChanceIfTight : 1)};
  }

  FitResult fitSamples(const Region& region, const SampleSet& samples,
                       const FitRequest& request) const override {
    return train(*this, region, samples, request);
  }

  SharedModel readModel(const json::Value& value) const override {
    return std::make_shared<Candidate>(readCandidate(value));
  }
};

} // namespace

const ModelTechnique& networkTechnique() {
  static const NetworkTechnique technique;
  return technique;
}

const Technique& Candidate::technique() const { return networkTechnique(); }

std::string Candidate::label() const {
  const std::string shape = layers.size() == 1 ? "linear"
                                               : text("{0}x{1} {2}", layers.size() - 1,
                                                      layers.front().biases.size(), nameOf(activation));
  return precision == Precision::Half ? shape : text("{0} ({1})", shape, nameOf(precision));
}

} // namespace approxcc
