#pragma once

#include "technique/setting.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

// What the tuner chooses among.
namespace approxcc::tuning {

/// One way to run a region.
struct Option {
  /// For people: `exact`, `2x16 tanh, 1% exact by doubt, deferred`, `fp16, 128x64`.
  std::string label;
  /// Equal for options that compute the same numbers: a model with its exact share, or a precision.
  std::string arithmetic;
  /// What changes only the speed: `deferred`, `in place`, a tile size. May be empty.
  std::string schedule;
  /// Estimated, in any one unit for all of the region's options, the exact one included.
  double cost = 0;
  /// The region's own error, on held-out samples or profiled data.
  double error = 0;
  /// The share of calls that are meant to run exactly.
  double exactShare = 0;
  /// For a fixed share of warps: the `arithmetic` that picks that share by doubt, or else the model's own.
  std::string baselineOf;
  /// A record keeps the models only of those options that `tune --select` can reach.
  Setting setting;
  bool operator==(const Option&) const = default;
};

/// Models are most of a record's size. Any other approximation is only a name.
inline void dropModel(Option& option) {
  if (option.setting.model()) option.setting.approximation.reset();
}

inline constexpr std::size_t kExact = 0;

struct RegionSpace {
  /// `trialKey` of the region, which changes with its code and clauses.
  std::string key;
  std::string name;
  /// The pragma's budget.
  double budget = 0;
  /// The first, at kExact, is the exact code.
  std::vector<Option> options;
  /// Why there is no other option, if there is none.
  std::string obstacle;
  /// Indices of the regions that this one runs. They stay exact while it does not.
  std::vector<std::size_t> inner;
  bool operator==(const RegionSpace&) const = default;
};

using Space = std::vector<RegionSpace>;

/// For each region, the index of an option.
using Mix = std::vector<std::size_t>;

inline std::size_t approximatedCount(const Mix& mix) { return mix.size() - std::ranges::count(mix, kExact); }

} // namespace approxcc::tuning
