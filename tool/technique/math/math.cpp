#include "technique/math/math.h"

#include "cost/routine/validate.h"
#include "ir/scalar.h"
#include "support/installation.h"
#include "technique/math/copy.h"
#include "technique/math/decisions.h"
#include "technique/math/routine_text.h"
#include "technique/math/sites.h"
#include "technique/math/trainer_service.h"
#include "technique/trainer.h"

namespace approxcc {
namespace math {
namespace {

/// The modes that each may have. In code that is in float already, a threshold is no sharper than its rounding, and an
/// average does not feel the few calls beside it.
std::vector<std::string> sitesOf(const Region& region) {
  Node numbered = *region.routine;
  std::vector<std::string> sites = numberSites(numbered);
  const bool boundsEveryCall = llvm::any_of(region.outputs, [](const Output& output) {
    return llvm::is_contained({Metric::Each, Metric::MaxRel, Metric::MaxAbs}, output.metric);
  });
  for (const int site : decidingSites(numbered))
    if (boundsEveryCall || sites[site] != "wq") sites[site] = "w";
  return sites;
}

/// The share of the arithmetic that is left with each operation in its cheapest mode. Loops count once.
double arithmeticLeft(const Region& region) {
  Node numbered = *region.routine;
  numberSites(numbered);
  const std::vector<std::string> sites = sitesOf(region);
  const Gpu& gpu = gpuFor(region);
  double written = 0, cheapest = 0;
  routine::forEach(numbered, [&](const Node& node) {
    const Function* function = functionOf(node);
    if (!function || isIntrinsic(node)) return;
    const double own = gpu.costOf(node.type == Type::Double ? Work::mostlyInDouble(function->doubleCost)
                                                            : Work{function->floatCost});
    const char mode = node.site < 0 ? 'w' : sites[node.site].back();
    written += own;
    cheapest += mode == 'w' ? own : gpu.costOf({mode == 'q' ? function->quickCost : function->floatCost});
  });
  return written > 0 ? cheapest / written : 1;
}

/// Two tests of each input and output.
double guardSlots(const Region& region) {
  const auto slotsOf = [](const Value& value) { return isWide(value.type) ? 2 * Work::kSlotsOfDouble : 2.0; };
  double slots = 0;
  for (const Value& input : region.inputs) slots += slotsOf(input);
  for (const Value& output : region.outputs) slots += slotsOf(output);
  return slots;
}

class MathTechnique final : public ModelTechnique {
public:
  MathTechnique() : ModelTechnique({.name = "math"}) {}

  void checkInstalled() const override { checkTrainer(); }

  std::optional<std::string> whyUnsuited(const Region& region) const override {
    try {
      if (!region.routine) throw Error(region.whyNoRoutine);
      validateRoutine(*region.routine, region.inputs.size(), region.outputs.size());
    } catch (const Error& cause) {
      return text("it cannot be copied in cheaper arithmetic: {0}", cause.what());
    }
    const std::vector<std::string> sites = sitesOf(region);
    if (sites.empty()) return "it has no operation in double, and none that has a faster form";
    if (std::ranges::count(sites, "w") == std::ssize(sites))
      return "all its operations decide a branch or a whole number, so none may change";
    return std::nullopt;
  }

  std::optional<std::string> whyNoGain(const Region& region) const override {
    return approxcc::whyNoGain(region, Gpu::kCalls.cheapestTable, "copy");
  }

  /// In a loop, a short copy gains or loses by how the compiler lays out its guard.
  bool isWorthATrial(const Region& region) const override {
    return !whyNoGain(region) || region.exactCost > Gpu::kCalls.leastModel + costOfMoving(region);
  }

  Forecast forecast(const Region& region, std::size_t /*varyingInputs*/) const override {
    const double guard = gpuFor(region).costOf({guardSlots(region)});
    return {timeLeftAt(region, guard + (region.exactCost * arithmeticLeft(region))), 0.95};
  }

  FitResult fitSamples(const Region& region, const SampleSet& samples,
                       const FitRequest& request) const override {
    if (const auto reason = whyUnsuited(region)) throw Error(*reason);
    const TemporaryDirectory directory;
    const Path file = directory.path() / "routine.json";
    writeFile(file, serviceFile(region));
    json::Object own{{"routine", printRoutine(*region.routine)},
                     {"sites", sitesOf(region)},
                     {"slot_cost", gpuFor(region).costOf({1})},
                     {"stated_budget", request.statedBudget.value_or(region.budget)},
                     {"interpreter", json::Array{installation::executable().string(), kTrainerFlag,
                                                 names.name, file.string()}}};
    if (request.shape) own["modes"] = lettersOf(static_cast<const Copy&>(*request.shape));
    return train(*this, region, samples, request, json::Object{{"math", std::move(own)}});
  }

  void answerTrainer(std::span<const std::string> arguments) const override { serveTrainer(arguments); }

  SharedModel readModel(const json::Value& value) const override {
    return std::make_shared<Copy>(readCopy(value));
  }
};

} // namespace
} // namespace math

const ModelTechnique& mathTechnique() {
  static const math::MathTechnique technique;
  return technique;
}

} // namespace approxcc
