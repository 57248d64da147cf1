#pragma once

#include "technique/technique.h"

#include <llvm/Support/raw_ostream.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace approxcc {

enum class Outcome : std::uint8_t { Approximated, Exact, OverBudget };

/// The models that were fitted to a region's samples, and the choice among them.
struct FitResult {
  Outcome outcome = Outcome::Exact;
  /// Why there is no choice.
  std::string reason;
  /// Index into `candidates`. Set exactly when the outcome is Approximated.
  std::optional<std::size_t> choice;
  /// From the cheapest to the most accurate.
  std::vector<SharedModel> candidates;
  /// Only models that might beat another technique's choice were tried.
  bool hadRival = false;
  /// The exact code's cost, which no model could beat. Another target may have a higher one.
  std::optional<double> unbeatenCost;
};

/// A technique that replaces calls with a Model, which it fits to samples of them.
class ModelTechnique : public Technique {
public:
  using Technique::Technique;

  [[nodiscard]] virtual FitResult fitSamples(const Region& region, const SampleSet& samples,
                                             const FitRequest& request) const = 0;

  /// Reads what `Approximation::write` wrote.
  [[nodiscard]] virtual SharedModel readModel(const json::Value& value) const = 0;

  [[nodiscard]] FitResult readResult(const json::Value& object) const;
  [[nodiscard]] SharedFit asFit(FitResult result) const;

  [[nodiscard]] RegionKind kind() const final { return RegionKind::Call; }
  [[nodiscard]] bool needsProfile(const SampleCache& cache) const final;
  [[nodiscard]] std::string whyUnprofiled() const final { return "the --run commands never reach it"; }
  [[nodiscard]] bool wasReached(const Region& /*region*/, const Recorded& recorded) const final {
    return recorded.calls.table.rowCount() != 0;
  }
  std::vector<Diagnostic> keepProfile(const SampleCache& cache, const Recorded& recorded,
                                      llvm::raw_ostream& results) const final;
  [[nodiscard]] Status statusWithoutFit(const SampleCache& cache, const Asker& asker,
                                        bool isStale) const final;
  [[nodiscard]] SharedFit fit(const Region& region, SampleSource& samples,
                              const FitRequest& request) const final;
  [[nodiscard]] SharedFit readFit(const json::Value& object) const final { return asFit(readResult(object)); }
  [[nodiscard]] SharedApproximation readApproximation(const json::Value& value) const final {
    return readModel(value);
  }
  [[nodiscard]] SharedApproximation resolve(const SharedApproximation& stored, const Region& region,
                                            const Fitted* fit) const final;
};

} // namespace approxcc
