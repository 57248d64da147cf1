#pragma once

#include "tune/bench/audit.h"
#include "tune/bench/meter.h"
#include "tune/bench/option_finder.h"
#include "tune/bench/trial_cache.h"

namespace approxcc {

TrialPlan timingPlan(const tuning::Space& space, const tuning::Mix& mix);
TrialPlan auditPlan(const tuning::Space& space, const tuning::Mix& mix);
TrialPlan fastMathPlan();

/// Measures trials by building and running the user's program.
class GpuBench final : public tuning::Bench {
public:
  struct Parts {
    const tuning::Record& record;
    const tuning::Goal& goal;
    const std::vector<Tunable>& subjects;
    const Deadline& deadline;
    const tuning::TrialCache& cache;
    Builder& builder;
    Meter& meter;
    OptionFinder& finder;
  };

  explicit GpuBench(const Parts& parts)
      : parts(parts), scratch(parts.subjects.front().found().entry().cache()) {}

  std::vector<tuning::MeasuredMix> measure(const tuning::Space& space,
                                           const std::vector<tuning::Mix>& mixes) override;
  void repeat(const tuning::Space& space, const std::vector<tuning::MeasuredMix*>& trials) override;
  void stress(const tuning::Space& space, const std::vector<tuning::MeasuredMix*>& trials) override;
  void extend(tuning::Space& space, const std::vector<tuning::OptionRequest>& requests) override {
    parts.finder.extend(space, requests);
  }
  [[nodiscard]] bool isOutOfTime() const override { return parts.deadline.hasPassed(); }

  /// Unset if there is no time for it.
  std::optional<tuning::Measurement> measureFastMath();

  /// Runs the trial with the program's other regions as an ordinary build makes them, and keeps the larger error.
  void addOtherRegions(tuning::MeasuredMix& trial);

  /// Makes the --validate runs, even after the deadline, and counts the calls that run exactly.
  void examine(const std::vector<tuning::MeasuredMix*>& chosen, bool validates);

private:
  /// From audits, by region and arithmetic.
  using RegionErrors = std::map<std::pair<std::size_t, std::string>, double>;

  tuning::Measurement time(const Program& program);
  [[nodiscard]] bool needsAudit(const tuning::Mix& mix) const;
  void learn(const Audit& audited, const tuning::Mix& mix, RegionErrors& errors) const;
  [[nodiscard]] double regionError(const tuning::Mix& mix, const RegionErrors& errors) const;
  void validate(const Program& program, tuning::MeasuredMix& trial);
  void show(const tuning::MeasuredMix& trial, bool isCached);

  Parts parts;
  Path scratch;
  RegionErrors regionErrors;
  std::size_t trialCount = 0;
};

} // namespace approxcc
