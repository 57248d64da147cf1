#pragma once

#include "tune/search/error_forecast.h"
#include "tune/search/time_forecast.h"

namespace approxcc::tuning {

/// The mixes that are worth a trial, given those that a record has. Some of them may be among those already.
class Proposals {
public:
  /// Keeps references to both, and is out of date once the record changes.
  Proposals(const Record& record, const Goal& goal)
      : record(record), goal(goal), times(record), errors(record, goal) {}

  /// Each region alone that has not run well yet.
  [[nodiscard]] std::vector<Mix> probes() const;
  /// The region's cheapest option that is expected to stay within `limit`, or else its most accurate one.
  [[nodiscard]] std::size_t firstGuess(std::size_t region, double limit) const;

  /// Where a budget calls for an error that none of a region's options is near.
  [[nodiscard]] std::vector<OptionRequest> requests() const;

  /// Each suspect alone, where a trial failed and has several. Or else the promising mixes of all budgets.
  [[nodiscard]] std::vector<Mix> improvements() const;

  /// What forecasts cannot judge: the best trials with untried schedules, with far cheaper options, and without
  /// regions of doubtful use.
  [[nodiscard]] std::vector<Mix> neighbours() const;

  /// The mix with the region's other schedules that have never run, cheapest first.
  [[nodiscard]] std::vector<Mix> otherSchedules(const Mix& mix, std::size_t region) const;

  /// The best trials with all their exact calls deferred, which suffers least from data that leaves the domains. And with
  /// them in place where that should cost no more, since one such call defers all those of its item.
  [[nodiscard]] std::vector<Mix> deferrals() const;
  /// The best trials with a fixed share of warps in the place of doubt.
  [[nodiscard]] std::vector<Mix> baselines() const;

private:
  [[nodiscard]] Mix rescheduled(Mix mix, bool isDeferred) const;
  [[nodiscard]] Mix alone(std::size_t region, std::size_t option) const;
  [[nodiscard]] bool gains(std::size_t region) const;
  /// The mix with the region's cheapest option in the same schedule, unless such a one has run. A far slower schedule
  /// misleads the forecast about those.
  [[nodiscard]] std::optional<Mix> cheaperInSchedule(const Mix& mix, std::size_t region, double budget) const;

  /// The mix with the region's cheapest option of each technique that has never run, if its estimate beats the mix's time.
  /// One technique's estimate can be far off for a program, as a network's is in partial warps.
  [[nodiscard]] std::vector<Mix> otherTechniques(const MeasuredMix& best, std::size_t region,
                                                 double budget) const;

  const Record& record;
  const Goal& goal;
  TimeForecast times;
  ErrorForecast errors;
};

bool isTried(const Record& record, const Mix& mix);

/// Whether it approximates a region and one that this region runs.
bool isNested(const Space& space, const Mix& mix);

} // namespace approxcc::tuning
