#include "technique/recheck.h"

namespace approxcc {
namespace {

/// The values of an output whose model gives a change.
struct Sums {
  std::vector<double> exact, given;

  [[nodiscard]] double error(const Region& region, Measure ofChanges, const OutputError& stored) const {
    ofChanges.floor =
        std::max(stored.tail ? stored.tail->floor : 0, region.floor.value_or(defaultFloor(exact)));
    return measureError(ofChanges, exact, given);
  }
};

} // namespace

std::vector<Compared> compare(const Region& region, const Model& model, const Table& calls, std::size_t first,
                              std::size_t last) {
  const Emulator emulate = model.emulator(region);
  std::vector<Compared> outputs(region.outputs.size());
  std::vector<Sums> sums(outputs.size());
  for (std::size_t i = first; i < last; ++i) {
    const Row call = calls.row(i);
    std::vector<double> inputs;
    for (const auto& [value, domain] : llvm::zip(call, model.domain))
      inputs.push_back(isUnwritten(value) ? domain.placeholder() : value);
    const bool readsUnread = llvm::any_of(llvm::zip(call, model.domain), [](const auto& pair) {
      return std::get<1>(pair).isUnread && !isUnwritten(std::get<0>(pair));
    });
    const Emulator::result_type results = readsUnread ? std::nullopt : emulate(inputs);
    for (const auto& [index, output] : llvm::enumerate(outputs)) {
      const double exact = call[inputs.size() + index];
      if (isUnwritten(exact)) continue;
      const std::optional<std::size_t> base = model.baseOf(index);
      const double start = base ? inputs[*base] : 0;
      const double given = results ? (*results)[index] : exact;
      // The measure forgives a step of the change alone.
      const bool isStepOfSum = base && region.outputs[index].metric == Metric::Each &&
                               std::abs(given - exact) <= model.errors[index].step.relative * std::abs(exact);
      output.exact.push_back(exact - start);
      output.given.push_back((isStepOfSum ? exact : given) - start);
      if (base) sums[index].exact.push_back(exact), sums[index].given.push_back(given);
    }
  }
  for (const auto& [compared, sum, output, error] :
       llvm::zip_equal(outputs, sums, region.outputs, model.errors)) {
    const bool hasOwnFloor = output.metric == Metric::Each && error.tail;
    compared.measure = {.metric = output.metric,
                        .floor = hasOwnFloor ? error.tail->floor : region.floor,
                        .step = error.tail ? error.step : stepOf(output.type, compared.exact)};
    if (!sum.exact.empty()) compared.errorOfSums = sum.error(region, compared.measure, error);
  }
  return outputs;
}

} // namespace approxcc
