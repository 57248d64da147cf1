#pragma once

#include "technique/model.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The members are those of docs/internals/formats.md, "Candidates".
namespace approxcc {

inline constexpr std::size_t kMaxFeatures = 64;
inline constexpr std::size_t kMaxHiddenLayers = 4;
inline constexpr std::size_t kMaxColumns = 65;

enum class Activation : std::uint8_t { Relu, Tanh, Cubic, Square };
enum class Precision : std::uint8_t { Half, Mixed, Split };
enum class InputTransform : std::uint8_t { Linear, Log, Asinh, Sqrt, Equals, Direction, Share, Distance };
enum class OutputTransform : std::uint8_t { Linear, Log, Asinh, Classes };

/// Each in the order of its enumeration.
inline constexpr std::array<std::string_view, 4> kActivationNames = {"relu", "tanh", "cubic", "square"};
inline constexpr std::array<std::string_view, 3> kPrecisionNames = {"half", "mixed", "split"};
inline constexpr std::array<std::string_view, 8> kInputTransformNames = {
    "linear", "log", "asinh", "sqrt", "equals", "direction", "share", "distance"};
inline constexpr std::array<std::string_view, 4> kOutputTransformNames = {"linear", "log", "asinh",
                                                                          "classes"};

constexpr std::string_view nameOf(Activation value) {
  return kActivationNames[static_cast<std::size_t>(value)];
}
constexpr std::string_view nameOf(Precision value) {
  return kPrecisionNames[static_cast<std::size_t>(value)];
}

struct Feature {
  std::size_t input = 0;
  InputTransform transform = InputTransform::Linear;
  double parameter = 0;
  double center = 0;
  double scale = 1;
  /// Another input of the same type, which is subtracted before the transform.
  std::optional<std::size_t> minus;

  /// Of the differences of all features that are directions. It is computed in float.
  [[nodiscard]] bool isPolar() const { return transform >= InputTransform::Direction; }
  bool operator==(const Feature&) const = default;
};

struct Layer {
  /// `weights[n][k]` joins input `k` to unit `n`.
  std::vector<std::vector<float>> weights;
  std::vector<float> biases;
  bool operator==(const Layer&) const = default;
};

/// How far a network's result may lie beyond an output's two ends. A call whose result lies further out runs exactly.
struct Overshoot {
  double below = 0;
  double above = 0;
  bool operator==(const Overshoot&) const = default;
};

/// How one of the region's outputs is made from the last layer.
struct Readout {
  std::string name;
  OutputTransform transform = OutputTransform::Linear;
  double parameter = 0;
  std::size_t column = 0;
  double center = 0;
  double scale = 1;
  std::vector<float> bypass;
  std::optional<double> low;
  std::optional<double> high;
  std::vector<double> classes;
  /// Only with both `low` and `high`.
  std::optional<Overshoot> overshoot;
  bool operator==(const Readout&) const = default;
};

struct Doubt {
  std::size_t column = 0;
  float threshold = 0;
  bool operator==(const Doubt&) const = default;
};

/// One network with all that surrounds it.
class Candidate final : public Model {
public:
  std::vector<Feature> features;
  Activation activation = Activation::Relu;
  Precision precision = Precision::Half;
  /// The hidden layers, then the last one.
  std::vector<Layer> layers;
  std::vector<Readout> outputs;
  std::optional<Doubt> doubt;

  /// Throws Error, naming the member, unless all sizes, indices and numbers are ones that can be run.
  void validate() const;

  const Technique& technique() const override;
  /// `2x16 tanh`, `1x32 relu (split)`, `linear`.
  std::string label() const override;
  /// An indenting stream gets a line for each row of weights.
  void write(json::OStream& stream) const override;
  std::string header() const override { return "network.h"; }
  std::shared_ptr<Model> clone() const override { return std::make_shared<Candidate>(*this); }
  bool hasDoubt() const override { return doubt.has_value(); }
  bool gainsByMixing() const override { return true; }
  bool isCheapestOfItsKind() const override { return layers.size() == 1; }
  void check(const Region& region) const override;
  ModelCode code(const Region& region) const override;
  std::optional<ModelData> data(const Region& region) const override;

  bool operator==(const Candidate&) const = default;

private:
  double surchargeInPartialWarp(const Region& region) const override;
  double surchargeOnTarget(const Region& region) const override;
  Emulator unguardedEmulator(const Region& region) const override;
};

/// Throws Error, naming the member, unless the value is a valid candidate. Members it does not know are ignored.
Candidate readCandidate(const json::Value& value);

/// Whether the target's tiles pass through shared memory. See runtime/approxcc/network/tensor_core.h.
inline bool isStaged(const Origin& origin) { return origin.architecture >= 700 && origin.architecture < 750; }

} // namespace approxcc
