#pragma once

#include "tuning/record.h"

#include <map>

namespace approxcc::tuning {

/// What each option does to the program's time, from the trials so far and from the estimates of cost.
class TimeForecast {
public:
  struct Effect {
    /// Seconds, against the region's exact code.
    double change = 0;
    double noise = 0;
  };

  /// Keeps a reference to `record`.
  explicit TimeForecast(const Record& record);

  [[nodiscard]] Effect effect(std::size_t region, std::size_t option) const;

  /// The time of the fastest trial that approximated the region. Infinite if none did.
  [[nodiscard]] double fastestWith(std::size_t region) const { return fastest[region]; }

private:
  void learn(const MeasuredMix& trial, const MeasuredMix& neighbour);

  const Record& record;
  /// For each region, by option.
  std::vector<std::map<std::size_t, Effect>> known;
  std::vector<double> fastest;
};

} // namespace approxcc::tuning
