#pragma once

#include "pipeline/passes.h"
#include "pipeline/reporter.h"
#include "pipeline/status.h"
#include "pipeline/trial.h"
#include "rewrite/rewrite.h"
#include "store/store.h"

#include <map>
#include <string>
#include <utility>
#include <vector>

namespace approxcc {

/// Decides what one compile does with each region, and fits those that lack a model.
class Planner {
public:
  /// The compile is taken to start now.
  Planner(Options options, Reporter& reporter);

  /// The store's files that the unit's object depends on, created where they are missing.
  [[nodiscard]] std::vector<Path> dependencies(const TranslationUnit& unit) const;

  /// One plan for each of the pass's regions. Says why for those that stay exact.
  std::vector<Plan> plan(const AnalysedPass& pass);

  /// The plans of a trial, which reads no model from the store.
  std::vector<Plan> planTrial(const AnalysedPass& pass, const TrialPlan& trial);

  /// Every region that is not refused records its calls.
  std::vector<Plan> planRecording(const TranslationUnit& unit);

private:
  [[nodiscard]] Plan planOf(const TranslationUnit& unit, const Region& region, const Status& status) const;
  Status resolve(const Region& region, const AnalysedPass& pass);
  Status fit(const Region& region, const AnalysedPass& pass, Status status);

  Options options;
  Reporter& reporter;
  FileTime start;
  /// By the store's file and the fingerprint, so that a fit that failed for one pass is not tried for the next.
  std::map<std::pair<Path, std::string>, Status> resolved;
};

} // namespace approxcc
