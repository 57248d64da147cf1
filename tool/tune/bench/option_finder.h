#pragma once

#include "tune/bench/deadline.h"
#include "tune/bench/subjects.h"
#include "tune/search/search.h"

#include <deque>

namespace approxcc {

/// Finds the regions' options: in the store, in the cache of fits, or from new fits.
class OptionFinder {
public:
  /// Keeps references to all three.
  OptionFinder(const std::vector<Tunable>& subjects, const Deadline& deadline, Reporter& reporter);

  [[nodiscard]] bool needsProfile(std::size_t region) const;

  /// Adds the options that the store has, and those for the requests. The fits run side by side.
  void extend(tuning::Space& space, const std::vector<tuning::OptionRequest>& requests);

  /// Whether the deadline kept a fit from being made.
  [[nodiscard]] bool wasCutShort() const { return isCutShort; }

private:
  /// One technique's fit of one region to one budget.
  struct Job {
    std::size_t region = 0;
    const Technique* technique = nullptr;
    double budget = 0;
    SharedFit fit;
    std::string failure;
  };

  [[nodiscard]] bool isWorthFitting(const Job& wanted) const;
  [[nodiscard]] Path cacheFile(const Job& job) const;
  void fit(std::vector<Job>& jobs);
  void addStored(tuning::RegionSpace& space, std::size_t region);
  [[nodiscard]] std::string obstacleOf(std::size_t region) const;

  const std::vector<Tunable>& subjects;
  const Deadline& deadline;
  Reporter& reporter;
  std::deque<SampleSource> samples;
  std::vector<Job> done;
  bool isCutShort = false;
};

} // namespace approxcc
