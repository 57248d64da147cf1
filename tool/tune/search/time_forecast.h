#pragma once

#include "store/tuning/record.h"

namespace approxcc::tuning {

/// What each option does to the program's time. A trial's time is taken to be the exact program's plus one term for
/// each approximated region. A Kalman filter starts those terms from the estimates of cost, and learns from each trial.
///
/// The invariant: the term of an exact option is 0, so a trial measures the sum of just the terms in its mix. A region's
/// options are correlated, more so if they share a schedule or a network, so one trial also corrects the untried ones.
///
/// Say the exact program takes 10 ms, region A alone 7 ms and region B alone 9 ms. Both together are expected to take 6 ms.
class TimeForecast {
public:
  /// Seconds, and their standard deviation.
  struct Effect {
    double change = 0;
    double noise = 0;
  };

  explicit TimeForecast(const Record& record);

  /// Whether any trial that approximated the region has run well. If not, nothing is known of it.
  [[nodiscard]] bool knows(std::size_t region) const { return isKnown[region]; }

  /// Of going from one of the region's options to another.
  [[nodiscard]] Effect effect(std::size_t region, std::size_t from, std::size_t to) const;
  [[nodiscard]] Effect effect(const Mix& from, const Mix& to) const;

private:
  /// Terms, each with the sign by which it enters a sum.
  using Sum = std::vector<std::pair<std::size_t, double>>;

  [[nodiscard]] Effect effectOf(const Sum& sum) const;
  void expect(const Record& record, std::size_t region);
  void learn(const MeasuredMix& trial);

  /// Term 0 is the exact program's time. A region's options follow from here, and its exact one is always 0.
  std::vector<std::size_t> firstTerm;
  std::vector<bool> isKnown;
  std::vector<double> means;
  std::vector<std::vector<double>> covariances;
};

} // namespace approxcc::tuning
