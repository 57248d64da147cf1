// One region as one compile saw it, with all that the host knows of it. Plain C++14.
#ifndef APPROXCC_CONTROL_VARIANT_H
#define APPROXCC_CONTROL_VARIANT_H

#include "../protocol/model_file.h"
#include "../protocol/model_layout.h"
#include "../protocol/statistics.h"
#include "shares.h"

#include <list>

namespace approxcc {
namespace control {

/// What generated code says of a region.
struct Description {
  std::string name;
  std::string qualifiedName;
  std::string signature;
  std::string fingerprint;
  std::vector<std::string> inputs;
  std::vector<OutputStatistics> outputs;
  /// Where a model's bounds, and its lists, start.
  std::size_t boundsWord;
  std::size_t listsWord;
  ModelFile builtIn;
};

struct Setting {
  const ModelFile* model = nullptr;
  double mix = 1;
  double audit = 0;
  bool isCounted = false;
  /// How often the statistics were cleared.
  Word resets = 0;
};

/// The description and each model never change. The region table's mutex guards the rest.
struct Variant {
  explicit Variant(const Description& description) : description(description) {
    setting.model = &this->description.builtIn;
  }

  bool isNamed(const std::string& name) const {
    return name == kAnyRegion || name == description.name || name == description.qualifiedName ||
           name == description.signature;
  }

  /// A share for its own name goes before one for all regions.
  double shareIn(const Shares& shares, double otherwise) const {
    for (const auto& share : shares)
      if (share.first != kAnyRegion && isNamed(share.first)) return share.second;
    return shares.count(kAnyRegion) != 0 ? shares.at(kAnyRegion) : otherwise;
  }

  Bounds boundsOf(const ModelFile& model, std::size_t input) const {
    Bounds bounds;
    std::memcpy(&bounds, &model.words[description.boundsWord + (input * sizeof bounds / 4)], sizeof bounds);
    return bounds;
  }

  /// Why the model cannot take the built-in one's place, or nothing. With it, a kernel reads only inside it.
  std::string misfitOf(const ModelFile& model) const {
    const ModelFile& builtIn = description.builtIn;
    if (model.code != builtIn.code)
      return model.region == builtIn.region ? "it was fitted to other code of '" + model.region + "'"
                                            : "it is a model of '" + model.region + "'";
    if (model.shape != builtIn.shape)
      return (model.network == builtIn.network
                  ? "it has other transforms than the program's model"
                  : "its network is " + model.network + ", and the program's is " + builtIn.network) +
             "; 'approxcc fit --keep-shape' makes one that fits";
    bool isWhole = model.words.size() >= description.listsWord;
    for (std::size_t i = 0; isWhole && i < description.inputs.size(); ++i) {
      const Bounds bounds = boundsOf(model, i);
      isWhole = bounds.listBegin <= bounds.listEnd && bounds.listEnd <= model.words.size() / 2;
    }
    if (isWhole) {
      const std::size_t start = std::size_t{2} * boundsOf(model, description.inputs.size() - 1).listEnd;
      isWhole =
          formula::isWhole(model.words.data() + start, model.words.size() - start, description.inputs.size());
    }
    return isWhole ? "" : "it is damaged";
  }

  /// A model that was used before is used again, so that swapping back and forth takes no more memory.
  void use(const ModelFile& model) {
    setting.model = &description.builtIn;
    for (const ModelFile& known : loaded)
      if (known.words == model.words) setting.model = &known;
    if (setting.model->words == model.words) return;
    loaded.push_back(model);
    setting.model = &loaded.back();
  }

  /// With no calls, and the current model's ranges.
  Statistics emptyStatistics() const {
    Statistics region;
    region.name = description.name;
    region.signature = description.signature;
    region.fingerprint = description.fingerprint;
    region.code = description.builtIn.code;
    region.outputs = description.outputs;
    for (const std::string& name : description.inputs) {
      const Bounds bounds = boundsOf(*setting.model, region.inputs.size());
      region.inputs.push_back({name, bounds.low, bounds.high});
    }
    return region;
  }

  const Description description;
  std::list<ModelFile> loaded;
  Setting setting;
  /// The calls of libraries that are gone.
  Statistics retired;
};

} // namespace control
} // namespace approxcc

#endif
