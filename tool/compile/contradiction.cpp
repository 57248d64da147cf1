#include "compile/contradiction.h"

#include "ir/wording.h"
#include "support/hash.h"
#include "technique/recheck.h"

namespace approxcc {
namespace {

/// The tuner may choose a model that is over the pragma's budget. It is contradicted by so many times its own error.
constexpr double kTunedTolerance = 2;

} // namespace

std::string profileDigest(const SampleCache& samples) {
  return isRegularFile(samples.profileFile()) ? shortHash(readFile(samples.profileFile())) : "";
}

std::optional<std::string> contradiction(const SampleCache& samples, const Variant& variant,
                                         const Setting& setting) {
  const Model* model = setting.model();
  const Region& region = samples.region;
  if (model == nullptr) return std::nullopt;
  for (const auto& [input, domain] : llvm::zip_equal(region.inputs, model->domain))
    if (input.range && input.range->low == input.range->high && !domain.isUnread &&
        !domain.admits(input.range->low, input.type))
      return text("its model is for another value of '{0}'", input.name);
  if (samples.measuredFile() != samples.profileFile()) return std::nullopt;
  Samples profile;
  try {
    if (profileDigest(samples) == variant.profile) return std::nullopt;
    profile = samples.readProfile();
  } catch (const Error&) {
    // A damaged cache says nothing about the model.
    return std::nullopt;
  }
  const double allowed =
      std::max(region.budget, variant.tuned ? kTunedTolerance * model->largestError(region) : 0);
  const std::vector<Compared> outputs =
      compare(region, *model, profile.table, profile.boundaryRows, profile.table.rowCount());
  for (const auto& [output, compared] : llvm::zip_equal(region.outputs, outputs))
    if (const double error = compared.error(); error > allowed)
      return text("newer samples contradict its model: on them '{0}' has an error of {1} ({2}), against a "
                  "budget of {3}",
                  output.name, describeError(output.metric, error), nameOf(output.metric),
                  describeBudget(region));
  return std::nullopt;
}

} // namespace approxcc
