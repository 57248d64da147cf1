#pragma once

#include "ir/measure.h"
#include "store/program_code.h"
#include "technique/setting.h"

#include <string>

namespace approxcc {

/// What `approxcc tune` decided for one region. It overrides the pragma's budget.
struct TunedChoice {
  Setting setting;
  /// Why an exact setting was chosen. It reads well after "'NAME' stays exact: ".
  std::string reason;
  /// The region is exact for the budget's sake, which --approx-force does not override.
  bool isHeldByBudget = false;
  /// The budget that was tuned for, and the error that was measured against it.
  double budget = 0;
  double error = 0;
  /// What those two measure: `l2 of out.csv`, `--quality`, `the regions' own metrics`.
  std::string measure;
  /// In whose terms they are shown.
  Metric metric = Metric::L2;
  /// Of the whole program's timed work.
  double speedUp = 1;
  std::string gpu;
  /// The name of the tuning record, in the store's `tuning` folder.
  std::string record;
  /// Set if the setting is looser than the pragma, and so holds only for this code.
  ProgramCode program;
  bool operator==(const TunedChoice&) const = default;
};

/// These read and write members of an object.
bool mapTunedChoice(Members& map, TunedChoice& choice, const Path& storeParent);
void writeTunedChoice(json::OStream& stream, const TunedChoice& choice, const Path& storeParent);

} // namespace approxcc
