// A library's switches, models and tallies in one CUDA context.
#ifndef APPROXCC_CONTROL_DEVICE_STATE_H
#define APPROXCC_CONTROL_DEVICE_STATE_H

#include "../registry/registry.h"
#include "read_tally.h"
#include "region_table.h"

#pragma GCC visibility push(hidden)
namespace approxcc {
namespace control {

/// One region of one translation unit.
struct Unit {
  const Variant* variant;
  /// The host's stand-in for its Switch.
  const void* symbol;
};

class DeviceState {
public:
  explicit DeviceState(int device) : device(device) {}

  /// Puts on `stream` what brings the units up to date. The context is current.
  void update(const std::vector<Unit>& units, cudaStream_t stream) {
    // The units of one variant must not differ, even if its setting changes meanwhile.
    std::map<const Variant*, Switch> switches;
    for (const Unit& unit : units) {
      if (switches.count(unit.variant) == 0) switches[unit.variant] = switchFor(*unit.variant, stream);
      const Switch& wanted = switches[unit.variant];
      Written& known = written[unit.symbol];
      // A unit with no code for this GPU has no state on it, and makes no calls there.
      if (known.address == nullptr && cudaGetSymbolAddress(&known.address, unit.symbol) != cudaSuccess)
        continue;
      if (!areSame(known.value, wanted) &&
          succeeds(cudaMemcpyAsync(known.address, &wanted, sizeof wanted, cudaMemcpyHostToDevice, stream),
                   "change a region's setting"))
        known.value = wanted;
    }
  }

  /// Null if it has none, or only one from before the statistics were cleared.
  const Word* tallyOf(const Variant& variant) const {
    const auto found = tallies.find(&variant);
    const bool isCurrent =
        found != tallies.end() && found->second.resets == regionTable().settingOf(variant).resets;
    return isCurrent ? found->second.words : nullptr;
  }

  /// Says what failed, once.
  bool succeeds(cudaError_t result, const char* action) {
    if (result != cudaSuccess && !hasWarned)
      warn("on GPU " + std::to_string(device) + ", run-time control could not " + action + ": " +
           cudaGetErrorString(result));
    hasWarned |= result != cudaSuccess;
    return result == cudaSuccess;
  }

private:
  struct Written {
    void* address;
    Switch value;
  };

  struct OwnTally {
    Word* words;
    Word resets;
  };

  static bool areSame(const Switch& one, const Switch& other) {
    return one.mode == other.mode && one.auditLimit == other.auditLimit && one.mixLimit == other.mixLimit &&
           one.model == other.model && one.tally == other.tally;
  }

  /// A share above 0 is never rounded to none.
  static unsigned limitOf(double share) { return static_cast<unsigned>(std::ceil(share * kDrawLimit)); }

  Switch switchFor(const Variant& variant, cudaStream_t stream) {
    const Setting setting = regionTable().settingOf(variant);
    const bool isLoaded = setting.model != &variant.description.builtIn;
    Switch result{};
    if (isLoaded || setting.isCounted) result.model = upload(*setting.model, stream);
    if (setting.isCounted && result.model != nullptr) result.tally = prepareTally(variant, setting, stream);
    result.mixLimit = isLoaded && result.model == nullptr ? 0 : limitOf(setting.mix);
    result.auditLimit = result.tally == nullptr ? 0 : limitOf(setting.mix * setting.audit);
    if (result.mixLimit == 0) return result;
    result.mode = isLoaded ? kIsLoaded : kIsBuiltIn;
    if (result.tally != nullptr || result.mixLimit != kDrawLimit) result.mode |= kIsWatched;
    return result;
  }

  void* allocate(std::size_t bytes, cudaStream_t stream) {
    const char* action = "get memory, so calls go uncounted and a loaded model's run exactly";
    void* memory = nullptr;
    const cudaError_t result = registry::Registry::instance().allocate(memory, bytes, device, stream);
    return succeeds(result, action) ? memory : nullptr;
  }

  /// Never freed or written again, because a graph's replay may be reading it at any time.
  const void* upload(const ModelFile& model, cudaStream_t stream) {
    const void*& known = models[&model];
    if (known != nullptr) return known;
    const std::size_t bytes = model.words.size() * sizeof(unsigned);
    void* memory = allocate(bytes, stream);
    if (memory != nullptr &&
        succeeds(cudaMemcpyAsync(memory, model.words.data(), bytes, cudaMemcpyHostToDevice, stream),
                 "copy a model, so its calls run exactly"))
      known = memory;
    return known;
  }

  Word* prepareTally(const Variant& variant, const Setting& setting, cudaStream_t stream) {
    OwnTally& tally = tallies[&variant];
    if (tally.words != nullptr && tally.resets == setting.resets) return tally.words;
    const TallyLayout layout{static_cast<unsigned>(variant.description.inputs.size()),
                             static_cast<unsigned>(variant.description.outputs.size())};
    const std::size_t bytes = layout.size() * sizeof(Word);
    void* memory = tally.words != nullptr ? tally.words : allocate(bytes, stream);
    const bool isReady =
        memory != nullptr && succeeds(cudaMemsetAsync(memory, 0, bytes, stream), "count calls");
    tally = {isReady ? static_cast<Word*>(memory) : nullptr, setting.resets};
    return tally.words;
  }

  int device;
  /// By symbol.
  std::map<const void*, Written> written;
  std::map<const ModelFile*, const void*> models;
  std::map<const Variant*, OwnTally> tallies;
  bool hasWarned = false;
};

} // namespace control
} // namespace approxcc
#pragma GCC visibility pop

#endif
