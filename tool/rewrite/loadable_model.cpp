#include "rewrite/loadable_model.h"

#include "ir/scalar.h"
#include "rewrite/model_code.h"
#include "samples/recording_hash.h"
#include "support/text_template.h"

#include <approxcc/protocol/model_layout.h>
#include <llvm/ADT/STLExtras.h>

#include <array>
#include <bit>

namespace approxcc {
namespace {

using Words = std::vector<unsigned>;

template <class Value> void append(Words& words, const Value& value) {
  llvm::append_range(words, std::bit_cast<std::array<unsigned, sizeof(Value) / sizeof(unsigned)>>(value));
}

/// `lists` will start at the model's word `listsWord`.
control::Bounds boundsOf(const InputDomain& domain, ScalarType type, std::size_t listsWord, Words& lists) {
  const auto position = [&] { return static_cast<unsigned>((listsWord + lists.size()) / 2); };
  const unsigned begin = position();
  for (const double value : domain.values) append(lists, boundFor(value, type));
  return {.narrowLow = static_cast<float>(boundFor(domain.low, ScalarType::Float)),
          .narrowHigh = static_cast<float>(boundFor(domain.high, ScalarType::Float)),
          .listBegin = begin,
          .listEnd = position(),
          .low = boundFor(domain.low, type),
          .high = boundFor(domain.high, type)};
}

/// For a model whose numbers are all in its code, which is then its shape.
ModelData fixedData(const Region& region, const Model& model) {
  const ModelCode code = model.code(region);
  return {.weights = Words(4),
          .shape = "struct Shape { static constexpr int kSize = 1; };\n",
          .body = code.constants + code.setup + code.body};
}

} // namespace

LoadableModel loadableModel(const Region& region, const Model& model) {
  model.check(region);
  const std::optional<ModelData> own = model.data(region);
  ModelData data = own ? *own : fixedData(region, model);
  const auto code = [&](const std::string& exclusions) {
    std::string lines =
        renderTemplate("loaded_model", with(callValues(region, model),
                                            {{"shape", data.shape},
                                             {"exclusions", exclusions},
                                             {"body", data.body},
                                             {"inputCount", std::to_string(region.inputs.size())}}));
    // The call site tests for these, so they are part of the shape.
    for (const auto& [index, domain] : llvm::enumerate(model.domain))
      if (domain.isUnread) lines += text("// A call that reads in{0} runs exactly.\n", index);
    return lines;
  };
  std::vector<std::string> arguments;
  arguments.reserve(region.inputs.size());
  for (std::size_t i = 0; i < region.inputs.size(); ++i) arguments.push_back(text("in{0}", i));
  LoadableModel loadable{.code =
                             code(text("  inside &= !model.excludes({0});\n", llvm::join(arguments, ", ")))};
  // Every model can have exclusions, so they are no part of its shape.
  loadable.file = {.region = region.name,
                   .network = model.label(),
                   .code = recordingHash(region),
                   .shape = shortHash(code("")),
                   .words = data.weights};

  Words& words = loadable.file.words;
  // The device reads the numbers in whole vectors.
  data.numbers.resize(llvm::alignTo(data.numbers.size(), 4));
  loadable.boundsWord = words.size();
  loadable.listsWord = words.size() + (region.inputs.size() * sizeof(control::Bounds) / sizeof(unsigned)) +
                       data.numbers.size();
  Words lists;
  for (const auto& [input, domain] : llvm::zip_equal(region.inputs, model.domain))
    append(words, boundsOf(domain, input.type, loadable.listsWord, lists));
  llvm::append_range(words, data.numbers);
  llvm::append_range(words, lists);
  llvm::append_range(words, anyOf(model.exclusions).words());
  return loadable;
}

} // namespace approxcc
