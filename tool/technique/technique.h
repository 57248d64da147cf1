#pragma once

#include "samples/sample_source.h"
#include "support/error.h"
#include "technique/status.h"

#include <llvm/Support/raw_ostream.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace approxcc {

// A way to approximate. Each is a folder of technique/, and a row of catalogue.cpp.
//
//   Technique ──fit──▶ Fitted ──choice──▶ Approximation ──with a schedule──▶ Setting
//
// One that replaces calls derives from ModelTechnique (technique/model_technique.h), which does most of this.

/// Labels and texts, for people.
using Facts = std::vector<std::pair<std::string, std::string>>;

/// The build that asks for a status.
struct Asker {
  /// The file to name in a remedy's command.
  std::string source;
  /// Under --approx-force: the build, and the stored fit.
  bool isForced = false;
  bool wasForced = false;
  /// It allows no other technique.
  bool insists = false;
};

/// What one technique found for one variant of a region: approximations, or the reason for none.
class Fitted {
public:
  virtual ~Fitted() = default;

  [[nodiscard]] virtual const Technique& technique() const = 0;

  /// Writes the members of the object that `Technique::readFit` reads.
  virtual void write(json::OStream& stream) const = 0;

  /// Throws Error unless a build can use it for the region. The members below rely on that.
  virtual void check(const Region& region) const = 0;

  /// Nothing if the build needs another fit.
  [[nodiscard]] virtual std::optional<Status> status(const Region& region, const Asker& asker) const = 0;

  /// All that the tuner may try. If none meets the budget, the last comes closest.
  [[nodiscard]] virtual std::vector<SharedApproximation> approximations(const Region& region) const = 0;

  /// The one that is best for the budget. Null if there is none.
  [[nodiscard]] virtual SharedApproximation choice(const Region& region) const = 0;
  [[nodiscard]] virtual std::string whyNoChoice() const = 0;

  /// Picoseconds a call, unless the technique has a unit of its own.
  [[nodiscard]] virtual double exactCost(const Region& region) const { return region.exactCost; }

  /// Its part of `regions` and of the report, besides the approximation in use.
  [[nodiscard]] virtual Facts facts(const Region& /*region*/) const { return {}; }
};

using SharedFit = std::shared_ptr<const Fitted>;

struct FitRequest {
  /// Approximations that cost more than the exact code are wanted too.
  bool isForced = false;
  /// So are those that only the tuner has a use for.
  bool isForTuning = false;
  /// Calls that run exactly can do so in a second kernel, which makes doubt cheaper.
  bool canDefer = false;
  std::uint32_t seed = 0;
  /// The address of a Dask scheduler. Empty: fit on this machine.
  std::string scheduler;
  /// No dearer one is tried. Picoseconds a call.
  std::optional<double> maxCost;
  /// That is the cost of another technique's choice, so a search that shows little promise may stop.
  bool hasRival = false;
  /// 0 means no limit.
  unsigned timeLimitSeconds = 0;
  /// One of the technique's own models. Only its shape is tried.
  const Model* shape = nullptr;
  /// The pragma's, if the fit is for another budget. It still bounds the calls that lie beyond the samples.
  std::optional<double> statedBudget;
};

/// What a profiled run left of one region.
struct Recorded {
  const Samples& calls;
  /// Those of all regions.
  std::span<const std::string> launchReports;
};

/// What a technique expects of a region that it has not sampled.
struct Forecast {
  /// The share of the exact code's time that would be left.
  double timeLeft = 1;
  /// That it meets the budget at that cost. It only ranks regions.
  double chance = 1;

  [[nodiscard]] double saving() const { return chance * std::max(0.0, 1 - timeLeft); }
};

/// Its members throw Error.
class Technique {
public:
  struct Names {
    llvm::StringLiteral name;
    /// In the store, the member of a variant that holds its fit. Empty: the variant itself.
    llvm::StringLiteral fitMember = name;
    /// The member of a setting that holds its approximation.
    llvm::StringLiteral settingMember = name;
  };

  explicit Technique(Names names) : names(names) {}
  virtual ~Technique() = default;

  const Names names;

  [[nodiscard]] virtual RegionKind kind() const = 0;
  /// Why it cannot serve this region of its kind, whatever the budget and the gain.
  [[nodiscard]] virtual std::optional<std::string> whyUnsuited(const Region& /*region*/) const {
    return std::nullopt;
  }

  /// Why its code cannot run on the target of this compile. What is stored still serves the other targets.
  [[nodiscard]] virtual std::optional<std::string> whyNotOnTarget(const Region& /*region*/) const {
    return std::nullopt;
  }

  /// Why it cannot make the region faster, by the estimated cost alone.
  [[nodiscard]] virtual std::optional<std::string> whyNoGain(const Region& /*region*/) const {
    return std::nullopt;
  }

  /// Whether a measurement may show a gain, even one that is too doubtful for `whyNoGain`.
  [[nodiscard]] virtual bool isWorthATrial(const Region& region) const { return !whyNoGain(region); }

  /// For a region that it suits. `varyingInputs` leaves out flags, and inputs that all threads share.
  [[nodiscard]] virtual Forecast forecast(const Region& /*region*/, std::size_t /*varyingInputs*/) const {
    return {};
  }

  /// Says what to install, if a fit needs something that is missing.
  virtual void checkInstalled() const {}

  // What must be sampled or measured. All techniques that suit a region agree on it.

  /// Whether a fit needs a run on the GPU first, and why it still does after one.
  [[nodiscard]] virtual bool needsProfile(const SampleCache& cache) const = 0;
  [[nodiscard]] virtual std::string whyUnprofiled() const = 0;

  /// What stands in for the region in that run. Null: its calls are recorded.
  [[nodiscard]] virtual SharedApproximation probe() const { return nullptr; }

  [[nodiscard]] virtual bool wasReached(const Region& region, const Recorded& recorded) const = 0;

  /// Adds to the region's profile, says on `results` what that shows, and returns warnings.
  virtual std::vector<Diagnostic> keepProfile(const SampleCache& cache, const Recorded& recorded,
                                              llvm::raw_ostream& results) const = 0;

  /// Unfitted, or stale if the store has fits of the region's earlier code.
  [[nodiscard]] virtual Status statusWithoutFit(const SampleCache& cache, const Asker& asker,
                                                bool isStale) const = 0;

  // Fitting, and reading back.

  /// Several threads may call it. `region` is that of the samples, but may have another budget.
  [[nodiscard]] virtual SharedFit fit(const Region& region, SampleSource& samples,
                                      const FitRequest& request) const = 0;

  /// Computes for the trainer what only this program can.
  virtual void answerTrainer(std::span<const std::string> /*arguments*/) const {}
  [[nodiscard]] virtual SharedFit readFit(const json::Value& object) const = 0;
  [[nodiscard]] virtual SharedApproximation readApproximation(const json::Value& value) const = 0;

  /// One that was read, checked against the region, and completed from the technique's stored fit, which may be null.
  [[nodiscard]] virtual SharedApproximation resolve(const SharedApproximation& stored, const Region& region,
                                                    const Fitted* fit) const = 0;
};

} // namespace approxcc
