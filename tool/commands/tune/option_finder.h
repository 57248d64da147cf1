#pragma once

#include "commands/tune/deadline.h"
#include "commands/tune/subjects.h"
#include "pipeline/fitting.h"
#include "tuning/search.h"

#include <memory>

namespace approxcc {

/// Finds the regions' options: in the store, in the cache of fits, or from the trainer.
class OptionFinder {
public:
  /// Keeps references to all three.
  OptionFinder(const std::vector<Subject>& subjects, const Deadline& deadline, Reporter& reporter);

  [[nodiscard]] bool needsProfile(std::size_t region) const;

  /// Adds the options that the store has, and those for the requests. The fits run side by side.
  void extend(tuning::Space& space, const std::vector<tuning::OptionRequest>& requests);

  /// Whether the deadline kept a fit from being made.
  [[nodiscard]] bool wasCutShort() const { return isCutShort; }

private:
  struct Job {
    std::size_t region = 0;
    double budget = 0;
    std::optional<Fit> fit;
    std::string failure;
  };

  [[nodiscard]] bool isWorthFitting(std::size_t region, double budget) const;
  [[nodiscard]] Path cacheFile(const Job& job) const;
  void fit(std::vector<Job>& jobs);
  void addStored(tuning::RegionSpace& space, const Subject& subject) const;
  [[nodiscard]] std::string obstacleOf(std::size_t region) const;

  const std::vector<Subject>& subjects;
  const Deadline& deadline;
  Reporter& reporter;
  std::vector<std::unique_ptr<TuningSamples>> samples;
  std::vector<Job> done;
  bool isCutShort = false;
};

} // namespace approxcc
