#pragma once

#include "ir/translation_unit.h"
#include "model/candidate.h"
#include "pipeline/options.h"
#include "store/region_file.h"

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace approxcc {

enum class State : std::uint8_t { Approximated, Exact, OverBudget, Unfitted, Stale, Refused };

std::string_view nameOf(State state);

/// Where a region stands.
struct Status {
  State state = State::Unfitted;
  /// Empty when approximated. It reads well after "'NAME' stays exact: ".
  std::string reason;
  /// What the user can do about it. May be empty.
  std::string remedy;
  /// Set exactly when a network region is approximated.
  std::optional<Candidate> model;
  /// As in Setting.
  std::optional<bool> isDeferred;
  std::string matrix;
  /// Set when the state is the tuner's choice.
  std::optional<TunedChoice> tuned;
  /// Unfitted or stale, and nothing is known to stand in the way of a fit.
  bool isFittable = false;

  [[nodiscard]] bool lacksVariant() const { return state == State::Unfitted || state == State::Stale; }
};

/// Approximated, unless the setting is exact.
Status statusOf(const Setting& setting);

/// Set if no region can be approximated for the GPU that this one is compiled for.
std::optional<Status> statusOfTarget(const Region& region);

/// Reads the store, and changes nothing. `source` is the file to name in a remedy's command.
Status statusOf(const Region& region, const std::string& source, const Options& options);

/// One status for each of the unit's regions. A region that an approximated one runs stays exact, so that the outer
/// one's exact path is exact. `resolve` gives the status of the others.
std::vector<Status> statusesOf(const TranslationUnit& unit,
                               const std::function<Status(const Region&)>& resolve);

/// What a compile says about a region that it does not approximate.
Diagnostic explain(const Region& region, const Status& status);

/// `2x16 tanh, held-out error l2 0.12%, budget 1%`.
std::string describeModel(const Region& region, const Candidate& model);

/// `error 0.4% of a budget of 1% (l2 of out.csv), speed-up 12.3 on NVIDIA H100`.
std::string describeTuning(const TunedChoice& tuned);

/// Whether the error that was measured of the setting is within the pragma's budget.
bool meetsPragma(const Region& region, const Variant& variant, const Setting& setting);

/// Whether the file holds variants of the region's earlier code, and not only of other instantiations.
bool hasEarlierCode(const Region& region, const RegionFile& file);

/// Whether or not it still holds. Nothing from a file that is damaged.
std::optional<TunedChoice> storedTunedChoice(const Region& region, const Path& store);

/// Set if the region's tuned choice has ended, because the program's code has changed.
std::optional<std::string> endedTuning(const Region& region, const Path& store);

/// Set also if the region is not tuned, but was with other code or clauses. It says for what, and what to do.
std::optional<std::string> lapsedTuning(const Region& region, const Path& store);

/// The shortest name that tells the region from the other instantiations of its template.
std::string displayName(const Region& region);

} // namespace approxcc
