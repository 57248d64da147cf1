#pragma once

#include "model/candidate.h"
#include "store/program_code.h"

#include <optional>
#include <string>

namespace approxcc {

/// How a build runs one region. With neither a model nor a matrix setting, it runs exactly.
struct Setting {
  std::optional<Candidate> model;
  /// Whether the launches that can defer the model's exact calls do. Unset: the cost estimate decides.
  std::optional<bool> isDeferred;
  /// A matrix region's precision and tile.
  std::string matrix;

  [[nodiscard]] bool isExact() const { return !model && matrix.empty(); }
  bool operator==(const Setting&) const = default;
};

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
  /// The name of the Metric in whose terms they are shown.
  std::string metric = "l2";
  /// Of the whole program's timed work.
  double speedUp = 1;
  std::string gpu;
  /// The name of the tuning record, in the store's `tuning` folder.
  std::string record;
  /// Set if the setting is looser than the pragma, and so holds only for this code.
  ProgramCode program;
  bool operator==(const TunedChoice&) const = default;
};

/// These read and write members of an object. The readers throw Error, naming the member.
Setting readSetting(const llvm::json::Object& object);
void writeSetting(llvm::json::OStream& stream, const Setting& setting);
TunedChoice readTunedChoice(const llvm::json::Object& object, const Path& storeParent);
void writeTunedChoice(llvm::json::OStream& stream, const TunedChoice& choice, const Path& storeParent);

} // namespace approxcc
