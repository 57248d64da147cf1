#pragma once

#include "model/matrix_fit.h"
#include "report/excerpt.h"
#include "statistics/statistics.h"
#include "tuning/record.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace approxcc::report {

/// A label and its text.
using Fact = std::pair<std::string, std::string>;

struct RegionReport {
  Region region;
  /// The next four are as `approxcc regions` gives them.
  std::string name;
  std::string state;
  std::string reason;
  std::string remedy;
  /// Of an approximated region: `2x16 tanh, deferred`, `fp16 128x64`.
  std::string method;
  /// What else is known, such as a refusal's notes, or a matrix region's product.
  std::vector<Fact> facts;
  /// The network that builds use. For a region that stays exact, the best one that was fitted.
  std::optional<Candidate> model;
  /// Of a matrix region that is approximated, as measured on its profile.
  std::optional<PrecisionError> matrixError;
  std::optional<TunedChoice> tuned;
  /// `1% for l2 of out.csv`. Empty unless it is tuned.
  std::string tunedBudget;
  Excerpt source;

  [[nodiscard]] bool isApproximated() const { return state == "approximated"; }
};

struct Tuning {
  tuning::Record record;
  /// Why its figures may not be those of today's build. Empty if they are.
  std::string caveat;
};

/// All that a report shows.
struct Report {
  std::vector<std::string> files;
  std::vector<std::string> warnings;
  std::vector<Tuning> tunings;
  std::vector<RegionReport> regions;
  /// All that a build changes in the user's files.
  std::vector<Excerpt> changes;
  std::vector<Statistics> statistics;
  /// Shell commands that make the same report.
  std::vector<std::string> commands;
};

/// One page that needs no other file and runs no script.
std::string printPage(const Report& report);

/// docs/report.md lists the members.
std::string printJson(const Report& report);

/// For a terminal.
std::string printStatisticsAsText(const std::vector<Statistics>& statistics);

} // namespace approxcc::report
