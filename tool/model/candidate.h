#pragma once

#include "ir/region.h"
#include "model/breakdown.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The members are those of docs/formats.md, "Candidates".
namespace approxcc {

inline constexpr std::size_t kMaxFeatures = 64;
inline constexpr std::size_t kMaxHiddenLayers = 4;
inline constexpr std::size_t kMaxColumns = 65;

enum class Activation : std::uint8_t { Relu, Tanh, Cubic };
enum class Precision : std::uint8_t { Half, Mixed, Split };
enum class InputTransform : std::uint8_t { Linear, Log, Asinh, Sqrt, Equals };
enum class OutputTransform : std::uint8_t { Linear, Log, Asinh, Classes };

/// Each in the order of its enumeration.
inline constexpr std::array<std::string_view, 3> kActivationNames = {"relu", "tanh", "cubic"};
inline constexpr std::array<std::string_view, 3> kPrecisionNames = {"half", "mixed", "split"};
inline constexpr std::array<std::string_view, 5> kInputTransformNames = {"linear", "log", "asinh", "sqrt",
                                                                         "equals"};
inline constexpr std::array<std::string_view, 4> kOutputTransformNames = {"linear", "log", "asinh",
                                                                          "classes"};

constexpr std::string_view nameOf(Activation value) {
  return kActivationNames[static_cast<std::size_t>(value)];
}
constexpr std::string_view nameOf(Precision value) {
  return kPrecisionNames[static_cast<std::size_t>(value)];
}

/// The values of one input that the network may be given.
struct InputDomain {
  std::string input;
  double low = 0;
  double high = 0;
  /// Empty: any value from `low` to `high`.
  std::vector<double> values;
  /// No sample read it, so a call that does runs exactly.
  bool isUnread = false;

  /// What the network is given by a call that does not read the input: the value that is nearest to 0.
  [[nodiscard]] double placeholder() const;
  bool operator==(const InputDomain&) const = default;
};

struct Feature {
  std::size_t input = 0;
  InputTransform transform = InputTransform::Linear;
  double parameter = 0;
  double center = 0;
  double scale = 1;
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

/// Numbers that are `null` in the file are NaN here.
struct WorstCall {
  std::vector<double> inputs;
  double exact = 0;
  double approximate = 0;
  bool operator==(const WorstCall&) const = default;
};

/// One output's error on held-out samples.
struct OutputError {
  std::string output;
  /// A metric that is `null` in the file is infinite here.
  std::map<Metric, double> metrics;
  /// Empty unless approxcc made up the samples.
  std::vector<WorstCall> worst;
  std::optional<Breakdown> breakdown;
  bool operator==(const OutputError&) const = default;
};

/// One network with all that surrounds it. model/candidate_json.h reads and writes it.
struct Candidate {
  std::vector<InputDomain> domain;
  std::vector<Feature> features;
  Activation activation = Activation::Relu;
  Precision precision = Precision::Half;
  /// The hidden layers, then the last one.
  std::vector<Layer> layers;
  std::vector<Readout> outputs;
  std::optional<Doubt> doubt;
  double exactShare = 0;
  /// The tuner's baseline: this share of warps, whatever their calls, takes the exact path.
  double exactWarps = 0;
  /// Picoseconds a call on a fully loaded H100.
  double cost = 0;
  std::size_t heldOutSamples = 0;
  std::vector<OutputError> errors;
  bool operator==(const Candidate&) const = default;
};

/// Throws Error, naming the member, unless all sizes, indices and numbers are ones that can be run.
void validate(const Candidate& candidate);

/// Throws Error unless the candidate is valid and has the region's inputs and outputs.
void checkFits(const Candidate& candidate, const Region& region);

/// `2x16 tanh`, `1x32 relu (split)`, `linear`.
std::string describeNetwork(const Candidate& candidate);

/// `spot in [0.7, 1.3]`, `call in {0, 1}`, `steps = 128`.
std::string describeDomain(const InputDomain& domain);

/// `0.12%`, or `0.003` for a metric in the output's own unit.
std::string describeError(Metric metric, double error);

/// Each output's held-out error under its own metric: `l2 0.12%`, or `price: l2 0.12%, delta: l2 0.3%`.
std::string describeErrors(const Candidate& candidate, const Region& region);

/// The held-out error of one output. Infinite where it is not finite or was not measured.
double heldOutError(const Candidate& candidate, std::size_t output, Metric metric);

} // namespace approxcc
