#pragma once

#include "cost/calls.h"
#include "formats/table.h"
#include "support/error.h"
#include "technique/approximation.h"
#include "technique/measurements.h"

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace approxcc {

/// Gives one call's outputs, or nothing for a call that takes the exact path.
using Emulator = std::function<std::optional<std::vector<double>>(Row inputs)>;

/// The statements of `approximate(in0, in1, ...)`, in their order. rewrite/model_code.h puts the rest round them.
/// `rt` is `::approxcc::device`.
struct ModelCode {
  std::string constants;
  /// Runs in the warps that are not held exact, before the guard defines `bool inside`.
  std::string setup;
  /// Defines `bool trusted`, and `y0`, `y1`, ... in the outputs' working types. Calls that are not `inside` run it too.
  std::string body;
  /// False if a call in a partial warp runs exactly.
  bool servesPartialWarps = true;
  /// By input: a cheaper statement with the effect of its usual guard.
  std::map<std::size_t, std::string> guards = {};
};

/// A model as data, for a program that swaps it for another of its shape. See runtime/approxcc/protocol/model_layout.h.
struct ModelData {
  /// In whole vectors of four.
  std::vector<unsigned> weights;
  std::vector<unsigned> numbers;
  /// Defines `Shape`, whose `kSize` counts the weights' vectors.
  std::string shape;
  /// As `ModelCode::body`, but it reads all numbers from `model`.
  std::string body;

  /// Adds to `numbers`, and returns the expression that reads it back.
  std::string add(double value, ScalarType type);
};

/// In the type's working type.
void appendWords(std::vector<unsigned>& words, double value, ScalarType type);

/// An approximation of one call. The guard, the mix, deferral and the audit are the same round all of them.
class Model : public Approximation {
public:
  /// The calls that it may be given, for each input.
  std::vector<InputDomain> domain;
  /// Calls of the domain for which one of these holds run exactly too.
  std::vector<Formula> exclusions;
  /// For each output, or empty: the input to which the model's result is added. Its errors are then those of that change.
  std::vector<std::optional<std::size_t>> changeOf;
  /// The tuner's baseline: this share of warps, whatever their calls, takes the exact path.
  double exactWarps = 0;
  std::size_t heldOutSamples = 0;
  /// For each output.
  std::vector<OutputError> errors;

  [[nodiscard]] virtual std::shared_ptr<Model> clone() const = 0;

  /// Whether it picks calls of its domain for the exact path.
  [[nodiscard]] virtual bool hasDoubt() const { return false; }

  /// Whether its technique has nothing cheaper, whatever the budget.
  [[nodiscard]] virtual bool isCheapestOfItsKind() const { return false; }

  /// Whether running a fixed share of warps exactly is a way to more accuracy that a tighter fit would not beat.
  [[nodiscard]] virtual bool gainsByMixing() const { return false; }
  /// On the region's target, in warps as full as its own. `cost` is for an H100, and for whole warps.
  [[nodiscard]] double expectedCost(const Region& region) const final;
  /// What it costs more in a warp that lacks some lanes.
  [[nodiscard]] virtual double surchargeInPartialWarp(const Region& /*region*/) const { return 0; }
  /// Whether it takes the region's own branches, and so is dear in the same calls.
  [[nodiscard]] virtual bool followsBranches() const { return false; }
  /// Copies that compute the same at another speed, each with words for how it differs.
  [[nodiscard]] virtual std::vector<std::pair<std::string, std::shared_ptr<const Model>>>
  otherSchedules() const {
    return {};
  }
  /// Throws Error, naming the member, unless it can run in the region's place. The members below rely on that.
  virtual void check(const Region& region) const;

  [[nodiscard]] virtual ModelCode code(const Region& region) const = 0;

  /// Without it, a running program can load no other model.
  [[nodiscard]] virtual std::optional<ModelData> data(const Region& /*region*/) const { return std::nullopt; }

  /// Runs calls on the CPU as generated code runs them in a full warp: it rounds the inputs to their types, applies the
  /// guard, and computes with the GPU's rounding. It keeps no reference to the model or the region.
  [[nodiscard]] Emulator emulator(const Region& region) const;

  [[nodiscard]] std::optional<std::size_t> baseOf(std::size_t output) const {
    return output < changeOf.size() ? changeOf[output] : std::nullopt;
  }
  [[nodiscard]] CallCost costIn(const Region& region) const {
    return {region, expectedCost(region), exactShare, exactWarps};
  }
  [[nodiscard]] std::string header() const override { return "call.h"; }
  [[nodiscard]] double heldOutError(std::size_t output, Metric metric) const final;

  /// These read and write the members that say how good it is, and where.
  bool mapMeasurements(Members& map);
  void writeMeasurements(json::OStream& stream) const;

  bool operator==(const Model&) const = default;

protected:
  /// The instructions in double of a call.
  [[nodiscard]] virtual double doubleInstructions(const Region& region) const;
  /// What it costs more where the target runs it in another way than an H100.
  [[nodiscard]] virtual double surchargeOnTarget(const Region& /*region*/) const { return 0; }

private:
  /// For calls that the guard lets in.
  [[nodiscard]] virtual Emulator unguardedEmulator(const Region& region) const = 0;
};

using SharedModel = std::shared_ptr<const Model>;

/// Its domain, and then each thing that it excludes.
std::vector<std::string> describeGuard(const Model& model);

/// For each output under `each`: `99.9% within 0.4%, worst 0.9%, floor 0.02`. It also says which are held to their change.
std::vector<std::string> describeTails(const Model& model, const Region& region);

/// The same for one output, as members of its object in a command's JSON.
void writeTail(json::OStream& stream, const Model& model, const Region& region, std::size_t output);

// For generated code.

/// A literal of the type's working type.
std::string literal(double value, ScalarType type);

/// The parameter for an input, in its working type.
std::string inputCode(std::size_t index, ScalarType type);

} // namespace approxcc
