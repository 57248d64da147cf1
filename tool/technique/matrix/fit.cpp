#include "technique/matrix/fit.h"

#include "cost/calls.h"
#include "ir/contraction.h"
#include "ir/wording.h"
#include "technique/matrix/tiles.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace approxcc {
namespace {

/// A less accurate precision must save this much, and so must packing.
constexpr double kWorthwhileShare = 0.9;

double productsOf(const Workload& work) {
  return static_cast<double>(work.outputs) * static_cast<double>(work.terms);
}

bool isTimed(const Workload& work) { return work.exactTime > 0 && work.tiledTime > 0; }

double estimateExact(const Gpu& gpu, const Workload& work) {
  const Gpu::Products& costs = Gpu::kProducts;
  return costs.launch + std::hypot(gpu.onTarget(productsOf(work) * costs.perExactProduct),
                                   static_cast<double>(work.terms) * costs.perExactTerm);
}

double exactTimeOf(const Gpu& gpu, const Workload& work) {
  return isTimed(work) ? work.exactTime : estimateExact(gpu, work);
}

double redoTimeOf(const Workload& work, double redone) {
  return redone * productsOf(work) * Gpu::kProducts.perExactProduct * Gpu::kProducts.redoFactor;
}

/// One launch of a setting, each way. The packed time is infinite if it is not known.
struct EitherWay {
  double launches, merit, unpacked, packed;
};

std::vector<EitherWay> waysOf(const MatrixSite& site, const MatrixFit& fit, const MatrixSetting& setting) {
  std::vector<EitherWay> ways;
  const double redone = fit.errorOf(setting).redone;
  const Gpu& gpu = site.gpu;
  const MatrixTiles tiles = tilesOf(site, fit.workloads, setting);
  for (const Workload& work : fit.workloads) {
    const MatrixTiles timed{kMatrixTiles[work.timed.tile], std::nullopt};
    const double calibration =
        isTimed(work) ? work.tiledTime / timed.microseconds(gpu, work, work.timed.precision) : 1;
    const double redoing = redoTimeOf(work, redone) * calibration;
    const PackedTime packed = setting.packs ? work.packed[packingOf(setting.precision)] : PackedTime();
    ways.push_back({static_cast<double>(work.launches), packed.merit,
                    setting.hasTile()
                        ? tiles.microseconds(gpu, work, setting.precision) * calibration + redoing
                        : exactTimeOf(gpu, work),
                    packed.microseconds > 0 ? packed.microseconds + redoing : HUGE_VAL});
  }
  return ways;
}

double totalOf(const std::vector<EitherWay>& ways, double leastMerit) {
  double total = 0;
  for (const EitherWay& way : ways)
    total += way.launches * (way.merit >= leastMerit ? way.packed : way.unpacked);
  return total;
}

std::optional<double> leastMeritAmong(const std::vector<EitherWay>& ways) {
  const auto best =
      std::ranges::min_element(ways, {}, [&](const EitherWay& way) { return totalOf(ways, way.merit); });
  if (best == ways.end() || totalOf(ways, best->merit) > kWorthwhileShare * totalOf(ways, HUGE_VAL))
    return std::nullopt;
  // The merit is an estimate of the gain, so the measured gain tells at which merit there would be none.
  double least = best->merit * std::min(best->packed / best->unpacked, kWorthwhileShare);
  for (const EitherWay& way : ways)
    if (way.merit < best->merit && way.merit >= least) least = std::sqrt(way.merit * best->merit);
  return least;
}

} // namespace

PrecisionError MatrixFit::errorOf(const MatrixSetting& setting) const {
  const auto packed = setting.packs ? packedErrors[packingOf(setting.precision)] : std::nullopt;
  if (!setting.hasTile()) return packed.value_or(PrecisionError{HUGE_VAL, HUGE_VAL});
  PrecisionError error = errors[static_cast<std::size_t>(setting.precision)];
  if (!packed) return error;
  error.choosing = std::max(error.choosing, packed->choosing);
  if (packed->heldOut > error.heldOut) error.heldOut = packed->heldOut, error.tail = packed->tail;
  return error;
}

matrix::Cancellation cancellationFor(const Region& region, matrix::Precision precision,
                                     const PrecisionError& error) {
  // With random signs, the sums' root mean square is 1 of the operands' size and their median 0.67. Those must pass.
  constexpr double kLargestRmsShare = 0.8, kLargestMedianShare = 0.5;
  // A budget in the output's unit says nothing of a share.
  constexpr float kAbsoluteShare = 0.125;
  // The 99.9th percentile of a normal error's size.
  constexpr double kTailDeviations = 3.3;
  // The tuner may take a precision that is over the budget. Data like the profile's then stays tiled.
  constexpr double kRoomOverMeasured = 1.25;

  const MetricTraits& metric = traitsOf(metricOf(region));
  if (metric.hasUnit) return {matrix::Judge::RootMeanSquare, kAbsoluteShare};
  const double measured = std::max(error.choosing, error.heldOut);
  const double allowed = std::max(region.budget, std::isfinite(measured) ? kRoomOverMeasured * measured : 0);
  const double share = std::ldexp(kProductError, -traitsOf(precision).bitsInSum) / allowed;
  if (metric.isRelative)
    return {matrix::Judge::Median,
            static_cast<float>(std::min(kTailDeviations * share, kLargestMedianShare))};
  return {matrix::Judge::RootMeanSquare, static_cast<float>(std::min(share, kLargestRmsShare))};
}

MatrixSite siteOf(const Region& region) { return {gpuFor(region), !region.contraction->fixedTerms.empty()}; }

double exactMicroseconds(const Gpu& gpu, const MatrixFit& fit) {
  double total = 0;
  for (const Workload& work : fit.workloads)
    total += static_cast<double>(work.launches) * exactTimeOf(gpu, work);
  return total;
}

double tiledMicroseconds(const MatrixSite& site, const MatrixFit& fit, const MatrixSetting& setting) {
  const std::vector<EitherWay> ways = waysOf(site, fit, setting);
  return totalOf(ways, leastMeritAmong(ways).value_or(HUGE_VAL));
}

std::optional<double> leastMeritOf(const MatrixSite& site, const MatrixFit& fit,
                                   const MatrixSetting& setting) {
  return leastMeritAmong(waysOf(site, fit, setting));
}

Smallest smallestToGain(const MatrixSite& site, const MatrixFit& fit, const MatrixSetting& setting) {
  constexpr std::int64_t kWideEnough = 128;
  std::optional<Smallest> least;
  const std::vector<EitherWay> ways = waysOf(site, fit, setting);
  for (const auto& [work, way] : llvm::zip_equal(fit.workloads, ways)) {
    const double share = std::min(way.unpacked, way.packed) / exactTimeOf(site.gpu, work);
    if (share >= 1) continue;
    // Down to so many outputs it gains, even if only the exact time falls with them.
    const Smallest own{std::llround(share * static_cast<double>(work.outputs)),
                       std::min({work.rows, work.columns, kWideEnough})};
    least = least ? Smallest{std::min(least->outputs, own.outputs), std::min(least->side, own.side)} : own;
  }
  return least.value_or(Smallest());
}

matrix::SmallLaunches smallLaunchesOf(const Gpu& gpu, const MatrixFit& fit) {
  // As the host counts them, which knows of no mask.
  const auto sizeOf = [](const Workload& work) {
    return static_cast<double>(work.batches) * static_cast<double>(work.rows * work.columns) *
           static_cast<double>(work.terms);
  };
  const auto [least, most] = std::ranges::minmax(fit.workloads, {}, sizeOf);
  return {sizeOf(least), exactTimeOf(gpu, most) / std::max(sizeOf(most), 1.0), least.terms,
          static_cast<int>(gpu.multiprocessors)};
}

std::vector<MatrixSetting> settingsFor(const MatrixSite& site, const MatrixFit& fit) {
  std::vector<MatrixSetting> settings = allMatrixSettings();
  std::erase_if(settings, [&](const MatrixSetting& setting) {
    return setting.packs && !leastMeritOf(site, fit, setting);
  });
  return settings;
}

std::optional<MatrixSetting> chooseMatrixSetting(const MatrixSite& site, const MatrixFit& fit, double limit) {
  const auto timeOf = [&](const MatrixSetting& setting) { return tiledMicroseconds(site, fit, setting); };
  std::vector<MatrixSetting> settings = settingsFor(site, fit);
  std::erase_if(settings,
                [&](const MatrixSetting& setting) { return fit.errorOf(setting).choosing > limit; });
  // Where every profiled launch is packed, the tile still serves those that find no memory.
  std::ranges::stable_sort(settings, {}, [&](const MatrixSetting& setting) {
    return std::tuple(-traitsOf(setting.precision).bits, setting.precision, timeOf(setting),
                      setting.hasTile() ? timeOf({setting.precision, setting.tile}) : 0);
  });
  std::optional<MatrixSetting> best;
  for (const MatrixSetting& setting : settings)
    if (!best || timeOf(setting) < kWorthwhileShare * timeOf(*best)) best = setting;
  return best;
}

} // namespace approxcc
