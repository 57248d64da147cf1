#include "rewrite/loadable_model.h"

#include "model/arithmetic.h"
#include "model/packed_weights.h"
#include "rewrite/model_expressions.h"
#include "samples/recording_hash.h"
#include "support/error.h"
#include "support/text_template.h"

#include <approxcc/protocol/model_layout.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace approxcc {
namespace {

using Words = std::vector<unsigned>;

template <class Value> void append(Words& words, const Value& value) {
  llvm::append_range(words, std::bit_cast<std::array<unsigned, sizeof(Value) / sizeof(unsigned)>>(value));
}

class StoredNumbers final : public Numbers {
public:
  std::string operator()(double value, ScalarType type) override {
    const std::size_t index = words.size();
    if (isWide(type))
      append(words, value);
    else
      append(words, static_cast<float>(std::isinf(value) ? value : boundFor(value, type)));
    return text("model.{0}({1})", isWide(type) ? "wide" : "narrow", index);
  }
  [[nodiscard]] bool areFixed() const override { return false; }

  Words words;
};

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

std::string codeOf(const Region& region, const Candidate& candidate, Numbers& numbers) {
  llvm::json::Object values = modelExpressions(region, candidate, numbers);
  llvm::json::Array inputs;
  for (const auto& [index, input] : llvm::enumerate(region.inputs))
    inputs.push_back(
        llvm::json::Object{{"index", std::to_string(index)}, {"value", inputCode(index, input.type)}});
  values["inputs"] = std::move(inputs);
  values["inputCount"] = std::to_string(region.inputs.size());
  std::string code = renderTemplate("loaded_model", std::move(values));
  // The call site tests for these, so they are part of the shape.
  for (const auto& [index, domain] : llvm::enumerate(candidate.domain))
    if (domain.isUnread) code += text("// A call that reads in{0} runs exactly.\n", index);
  return code;
}

} // namespace

LoadableModel loadableModel(const Region& region, const Candidate& candidate) {
  checkFits(candidate, region);
  StoredNumbers numbers;
  LoadableModel model{.code = codeOf(region, candidate, numbers)};
  model.file = {.region = region.name,
                .network = describeNetwork(candidate),
                .code = recordingHash(region),
                .shape = shortHash(model.code)};
  Words& words = model.file.words;
  for (const WeightVector& vector : packWeights(candidate)) append(words, vector);

  // The device reads the numbers in whole vectors.
  numbers.words.resize(llvm::alignTo(numbers.words.size(), std::tuple_size_v<WeightVector>));
  model.boundsWord = words.size();
  model.listsWord = words.size() + (region.inputs.size() * sizeof(control::Bounds) / sizeof(unsigned)) +
                    numbers.words.size();
  Words lists;
  for (const auto& [input, domain] : llvm::zip_equal(region.inputs, candidate.domain))
    append(words, boundsOf(domain, input.type, model.listsWord, lists));
  llvm::append_range(words, numbers.words);
  llvm::append_range(words, lists);
  return model;
}

} // namespace approxcc
