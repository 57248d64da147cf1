#pragma once

#include "tune/search/search.h"

#include <map>
#include <set>

namespace approxcc::tuning {

/// Predicts the program's error under a mix that has not been tried.
///
/// Each option adds a part: its region's own error times an amplification, which is that of the region's measured option
/// with the nearest own error. Parts add as a p-norm, with the p that best explains the trials so far: 2 for independent
/// errors, 1 for errors that point one way.
///
/// The invariant: an option that was tried alone has exactly its measured error. In a trial of several, the new options
/// share what the known ones leave unexplained.
///
/// Say a network with 0.1% of its own gave 0.3% alone. One of that region with 0.2% is then expected to give 0.6%, and
/// beside another region's 0.8%, with p = 2, the mix 1%.
class ErrorForecast {
public:
  /// Keeps references to both.
  ErrorForecast(const Record& record, const Goal& goal);

  /// The error of a trial that has only this option. Infinite for one that is to blame for a failed trial.
  [[nodiscard]] double alone(std::size_t region, std::size_t option) const;
  /// The least that this may turn out to be.
  [[nodiscard]] double hope(std::size_t region, std::size_t option) const;

  /// A trial's error over the region's own, for options whose own error is near `ownError`.
  [[nodiscard]] double amplification(std::size_t region, double ownError,
                                     bool coversDifferences = false) const;

  /// The error of two parts together: they may add as independent ones do, or as like ones do.
  [[nodiscard]] double combine(double one, double other) const;

  /// The regions of a failed trial whose options have not run well in any other.
  [[nodiscard]] std::vector<std::size_t> suspects(const Mix& mix) const;

private:
  struct Known {
    double own = 0;
    double alone = 0;
    /// `alone` is only a share of what a trial of several regions showed.
    bool isInferred = false;
    bool coversDifferences = false;
  };

  [[nodiscard]] bool isMeasured(std::size_t region, std::size_t option) const;
  /// Returns how badly the exponent explains the trials.
  double learnAll(double candidateExponent);
  double learn(const MeasuredMix& trial);
  void blame(const MeasuredMix& trial);

  const Record& record;
  const Goal& goal;
  double exponent = 2;
  /// For each region: by arithmetic, the options that failed, and the own error from which outputs were unusable.
  std::vector<std::map<std::string, Known>> known;
  std::vector<std::set<std::size_t>> failed;
  std::vector<double> ruinous;
};

} // namespace approxcc::tuning
