#include "pipeline/matrix.h"

#include "ir/contraction.h"
#include "quality/measure.h"
#include "samples/matrix_key.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <cmath>

namespace approxcc {
namespace {

/// The oldest go first.
constexpr std::size_t kMostReports = 4096;

constexpr const char* kNothingMeasured =
    "no launch of it was measured; the run must launch it, outside stream capture, "
    "with operands that are not all zero and are not its output";

Path profileFile(const Region& region, const StoreEntry& entry) {
  return entry.cache() / "samples" / (matrixKey(region) + ".matrix");
}

bool hasProfile(const Region& region, const StoreEntry& entry) {
  std::error_code ignored;
  return std::filesystem::exists(profileFile(region, entry), ignored);
}

bool showsAnything(const MatrixFit& fit) { return !fit.workloads.empty() || !fit.contradiction.empty(); }

std::optional<MatrixFit> storedFit(const StoreEntry& entry) {
  return entry.variant().value_or(Variant()).matrix;
}

std::string describe(const Region& region, double error) {
  return describeError(region.outputs.front().metric, error);
}

std::string describeErrors(const Region& region, const MatrixFit& fit) {
  std::vector<std::string> errors;
  for (const matrix::Precision precision : kMatrixPrecisions) {
    const PrecisionError& error = fit.errorOf(precision);
    errors.push_back(nameOf(precision) + " " + describe(region, error.heldOut));
    if (error.redone > 0)
      errors.back() += text(" ({0} redone exactly)", describeError(Metric::L2, error.redone));
  }
  return text("{0}: {1}", nameOf(region.outputs.front().metric), llvm::join(errors, ", "));
}

std::string describeWorkloads(const MatrixFit& fit) {
  constexpr std::size_t kMostListed = 6;
  std::vector<std::string> sizes;
  for (const Workload& work : llvm::ArrayRef(fit.workloads).take_front(kMostListed))
    sizes.push_back(text("{0}{1}x{2}x{3}", work.batches > 1 ? text("{0} of ", work.batches) : "", work.rows,
                         work.columns, work.terms));
  if (fit.workloads.size() > kMostListed)
    sizes.push_back(text("and {0} more", fit.workloads.size() - kMostListed));
  return llvm::join(sizes, ", ");
}

/// The rounding errors of many terms of one sign average out. A launch with fewer terms than the profile's gets no such
/// help, and has up to the error of one product: about 0.6 of a rounding step.
void allowForFewTerms(MatrixFit& fit) {
  // In the order of matrix::Precision.
  constexpr std::array<int, matrix::kPrecisions> kBits = {22, 11, 11, 8};
  for (const auto& [error, bits] : llvm::zip_equal(fit.errors, kBits))
    error.choosing = std::max(error.choosing, std::ldexp(0.6, -bits));
}

Status statusOfFit(const Region& region, const MatrixFit& fit, bool force) {
  if (!fit.contradiction.empty())
    return {.state = State::Refused,
            .reason = fit.contradiction,
            .remedy = "correct its matmul(), and profile again"};
  const PrecisionError& error = fit.errorOf(fit.choice.value_or(MatrixSetting()).precision);
  if (!fit.choice || error.heldOut > region.budget)
    return {.state = State::OverBudget,
            .reason = text("no precision keeps well within the budget of {0}; the errors are {1}",
                           describe(region, region.budget), describeErrors(region, fit)),
            .remedy = "raise its error(), or give a relative metric a floor()"};
  const double exact = exactMicroseconds(fit), tiled = tiledMicroseconds(fit, *fit.choice);
  if (tiled >= exact && !force)
    return {.state = State::Exact,
            .reason = text("no gain is expected: the profiled launches ({0}) take an estimated {1:f0} us, "
                           "and tiled {2:f0} us",
                           describeWorkloads(fit), exact, tiled),
            .remedy = "--approx-force approximates it all the same"};
  return {.state = State::Approximated, .matrix = nameOf(*fit.choice)};
}

} // namespace

MatrixReports reportsOf(const Region& region, MatrixReports reports) {
  const auto key = std::stoull(matrixKey(region), nullptr, 16);
  std::erase_if(reports, [&](const matrix::Report& report) { return report.key != key; });
  return reports;
}

void storeMatrixProfile(const Region& region, const StoreEntry& entry, const MatrixReports& reports,
                        llvm::raw_ostream& results, Reporter& reporter) {
  const auto warn = [&](const std::string& message) {
    reporter.report(
        {.location = region.location, .message = text("'{0}': {1}", displayName(region), message)});
  };
  const MatrixReports own = reportsOf(region, reports);
  if (!showsAnything(summarise(region, own).fit)) return warn(kNothingMeasured);

  const FileLock lock = entry.lockForFitting();
  MatrixReports all = readMatrixReports(profileFile(region, entry));
  llvm::append_range(all, own);
  all.erase(all.begin(), all.end() - std::min(all.size(), kMostReports));
  writeMatrixReports(profileFile(region, entry), all);
  const MatrixSummary summary = summarise(region, all);
  llvm::for_each(summary.warnings, warn);
  if (!summary.fit.contradiction.empty()) return warn(summary.fit.contradiction);
  results << text("{0}: {1} measured launch{2} of {3}; {4}\n", displayName(region), all.size(),
                  all.size() == 1 ? "" : "es", describeWorkloads(summary.fit),
                  describeErrors(region, summary.fit));
}

MatrixFit fitMatrix(const Region& region, const StoreEntry& entry) {
  MatrixFit fit = summarise(region, readMatrixReports(profileFile(region, entry))).fit;
  if (!showsAnything(fit)) fail("a matrix region is fitted to a profile on the GPU, and it has none");
  const double margin = traitsOf(region.outputs.front().metric).margin;
  if (!region.contraction->isStated && region.outputs.front().metric != Metric::MaxAbs) allowForFewTerms(fit);
  if (fit.contradiction.empty()) fit.choice = chooseMatrixSetting(fit, margin * region.budget);
  return fit;
}

void checkMatrixVariant(const Region& region, const Variant& variant) {
  const bool isTiled = variant.tuned && !variant.tuned->setting.matrix.empty();
  if (isTiled) matrixSettingNamed(variant.tuned->setting.matrix);
  if (isTiled && (!variant.matrix || !variant.matrix->contradiction.empty()))
    fail("its tuned choice has no measurements");
  if (!variant.matrix || !variant.matrix->contradiction.empty()) return;
  if (region.kind != RegionKind::Matrix) fail("it is for a matrix region");
  const Contraction& contraction = *region.contraction;
  const auto suits = [&](const CheckedLaunch& launch) {
    return launch.shape.size() == 6 + contraction.shapeValues.size();
  };
  if (variant.matrix->checked.empty() == contraction.isStated ||
      !llvm::all_of(variant.matrix->checked, suits))
    fail("its checked launches are not of this kernel");
}

Status matrixStatus(const Region& region, const StoreEntry& entry, const RegionFile& file,
                    const std::string& source, bool force) {
  const auto found = file.variants.find(region.fingerprint);
  if (found != file.variants.end() && found->second.matrix)
    return statusOfFit(region, *found->second.matrix, force);
  const bool isStale = hasEarlierCode(region, file), isProfiled = hasProfile(region, entry);
  return {.state = isStale ? State::Stale : State::Unfitted,
          .reason = isStale      ? "its stored measurements are for other code or clauses"
                    : isProfiled ? "it is not fitted"
                                 : "its error has not been measured",
          .remedy =
              text("run {0}'approxcc fit {1}', with the build's flags after '--' or from -p BUILD_DIR",
                   isProfiled ? "" : text("'approxcc profile {0} --run COMMAND' and then ", source), source),
          .isFittable = isProfiled};
}

MatrixPlan matrixPlan(const StoreEntry& entry, const std::string& setting) {
  const std::optional<MatrixFit> fit = storedFit(entry);
  if (!fit || !fit->contradiction.empty())
    fail("{0} holds no measurements of this matrix region", entry.file().string());
  const MatrixSetting named = matrixSettingNamed(setting);
  return {.setting = named, .checked = fit->checked, .heldOutError = fit->errorOf(named.precision).heldOut};
}

std::string describeMatrixChoice(const Region& region, const StoreEntry& entry, const std::string& setting) {
  return text("{0}, held-out error {1} {2}, budget {3}", setting, nameOf(region.outputs.front().metric),
              describe(region, matrixPlan(entry, setting).heldOutError), describe(region, region.budget));
}

std::vector<std::pair<std::string, std::string>> matrixFacts(const Region& region, const Path& store) {
  if (region.kind != RegionKind::Matrix || region.refusal) return {};
  std::vector<std::pair<std::string, std::string>> facts = {{"roles", region.contraction->roles}};
  std::optional<MatrixFit> fit;
  try {
    fit = storedFit(StoreEntry(region, store));
  } catch (const Error&) {
    // The region's state says what is wrong with the file.
    return facts;
  }
  if (!fit || !fit->contradiction.empty()) return facts;
  facts.emplace_back("errors", describeErrors(region, *fit));
  facts.emplace_back("sizes", describeWorkloads(*fit));
  if (const std::size_t shapes = fit->checked.size(); shapes != 0)
    facts.emplace_back("checked",
                       text("{0} launch shape{1}; any other runs exactly", shapes, shapes == 1 ? "" : "s"));
  return facts;
}

bool lacksMatrixProfile(const Region& region, const StoreEntry& entry) { return !hasProfile(region, entry); }

void addMatrixOptions(tuning::RegionSpace& space, const Region& region, const StoreEntry& entry) {
  if (!hasProfile(region, entry)) {
    space.obstacle = kNothingMeasured;
    return;
  }
  const FileLock lock = entry.lockForFitting();
  const MatrixFit fit = fitMatrix(region, entry);
  Variant variant = entry.variant().value_or(Variant{.signature = region.signature});
  if (variant.matrix != fit) {
    variant.matrix = fit;
    variant.fit = {};
    if (!fit.contradiction.empty()) variant.tuned.reset();
    entry.save(variant);
  }
  space.obstacle = fit.contradiction;
  if (!fit.contradiction.empty()) return;
  space.options[tuning::kExact].cost = exactMicroseconds(fit);
  for (const matrix::Precision precision : kMatrixPrecisions)
    for (const auto& [tile, sizes] : llvm::enumerate(kMatrixTiles)) {
      const MatrixSetting setting{precision, tile};
      const PrecisionError& error = fit.errorOf(precision);
      space.options.push_back({.label = nameOf(setting),
                               .arithmetic = nameOf(precision),
                               .schedule = nameOf(sizes),
                               .cost = tiledMicroseconds(fit, setting),
                               .error = std::max(error.choosing, error.heldOut),
                               .exactShare = error.redone,
                               .setting = {.matrix = nameOf(setting)}});
    }
}

} // namespace approxcc
