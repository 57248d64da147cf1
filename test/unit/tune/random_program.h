#pragma once

#include "tune/table_bench.h"

#include <cmath>

namespace approxcc::tuning {

/// A made-up program whose true costs and errors stray from the estimates that the search is given.
class RandomProgram {
public:
  RandomProgram(unsigned seed, std::size_t regionCount) : random(seed), exponent(between(1, 2)) {
    while (space.size() < regionCount) addRegion();
    overhead = (*this)(Mix(regionCount, kExact)).time * between(0.001, 0.5);
  }

  Truth operator()(const Mix& mix) const {
    Truth truth{.time = overhead};
    for (std::size_t region = 0; region < mix.size(); ++region) {
      truth.time += parts[region][mix[region]].time;
      truth.error += std::pow(parts[region][mix[region]].error, exponent);
    }
    truth.error = std::pow(truth.error, 1 / exponent);
    return truth;
  }

  /// By trying every mix that starts with `start`.
  [[nodiscard]] double bestTime(double limit, Mix start = {}) const {
    if (start.size() == space.size()) return (*this)(start).error <= limit ? (*this)(start).time : HUGE_VAL;
    double best = HUGE_VAL;
    const std::size_t optionCount = space[start.size()].options.size();
    for (start.push_back(0); start.back() < optionCount; ++start.back())
      best = std::min(best, bestTime(limit, start));
    return best;
  }

  Space space;

private:
  double between(double low, double high) {
    return low * std::pow(high / low, std::uniform_real_distribution()(random));
  }

  void addRegion() {
    std::vector<std::pair<double, double>> networks = {{between(2.5, 4), between(0.02, 0.1)}};
    while (networks.size() < 4)
      networks.emplace_back(networks.back().first * between(1.3, 2), networks.back().second / between(2, 6));
    const RegionSpace& region =
        space.emplace_back(regionWith(between(5, 2000), networks, {"in place", "deferred"}));

    const double calls = between(0.2, 5);
    const double amplification = between(0.1, 10);
    const double memoryFloor = between(2, 7);
    const double crowding = between(0.8, 3);
    std::vector<Truth>& part =
        parts.emplace_back(1, Truth{calls * region.options[kExact].cost * between(0.5, 2)});
    for (const auto& [cost, error] : networks) {
      const double time = calls * std::max(memoryFloor, cost * between(0.9, 1.1));
      const double caused = amplification * error * between(0.8, 1.25);
      part.insert(part.end(), {{time * crowding, caused}, {time, caused}});
    }
  }

  std::mt19937 random;
  double exponent;
  double overhead = 0;
  /// For each region, by option.
  std::vector<std::vector<Truth>> parts;
};

} // namespace approxcc::tuning
