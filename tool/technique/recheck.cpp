#include "technique/recheck.h"

namespace approxcc {

std::vector<Compared> compare(const Region& region, const Model& model, const Table& calls, std::size_t first,
                              std::size_t last) {
  const Emulator emulate = model.emulator(region);
  std::vector<Compared> outputs(region.outputs.size());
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
    }
  }
  for (const auto& [compared, output, error] : llvm::zip_equal(outputs, region.outputs, model.errors)) {
    const bool hasOwnFloor = output.metric == Metric::Each && error.tail;
    compared.measure = {.metric = output.metric,
                        .floor = hasOwnFloor ? error.tail->floor : region.floor,
                        .step = error.tail ? error.step : stepOf(output.type, compared.exact)};
  }
  return outputs;
}

} // namespace approxcc
