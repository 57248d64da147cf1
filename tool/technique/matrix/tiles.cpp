#include "technique/matrix/tiles.h"

#include <approxcc/protocol/matrix_costs.h>

#include <algorithm>

namespace approxcc {
namespace {

matrix::Job jobOf(const Gpu& gpu, const Workload& work) {
  return {work.batches, work.rows, work.columns, work.terms, static_cast<int>(gpu.multiprocessors)};
}

} // namespace

double MatrixTiles::microseconds(const Gpu& gpu, const Workload& work, matrix::Precision precision) const {
  const matrix::Job job = jobOf(gpu, work);
  return Gpu::kProducts.launch + std::min(job.microsecondsOf(first, precision),
                                          job.microsecondsOf(second.value_or(first), precision));
}

MatrixTiles tilesOf(const MatrixSite& site, const std::vector<Workload>& workloads,
                    const MatrixSetting& setting) {
  constexpr double kWorthATile = 0.95;
  MatrixTiles best{kMatrixTiles[setting.tile], std::nullopt};
  if (!site.knowsTerms || workloads.empty()) return best;

  const auto splitIfThin = [&](MatrixTile tile) {
    tile.splits = true;
    tile.splits = std::ranges::any_of(
        workloads, [&](const Workload& work) { return jobOf(site.gpu, work).partsOf(tile) > 1; });
    return tile;
  };
  const auto timeOf = [&](const MatrixTiles& tiles, const Workload& work) {
    return static_cast<double>(work.launches) * tiles.microseconds(site.gpu, work, setting.precision);
  };
  const auto totalOf = [&](const MatrixTiles& tiles) {
    double total = 0;
    for (const Workload& work : workloads) total += timeOf(tiles, work);
    return total;
  };
  const MatrixTiles alone = best = {splitIfThin(best.first), std::nullopt};
  // The dearest launches keep the setting's own tile, so that the tuner times what it names.
  const Workload& dearest =
      *std::ranges::max_element(workloads, {}, [&](const Workload& work) { return timeOf(alone, work); });
  double least = kWorthATile * totalOf(alone);
  for (const MatrixTile& tile : kMatrixTiles) {
    const MatrixTiles pair{alone.first, splitIfThin(tile)};
    if (totalOf(pair) >= least || timeOf(pair, dearest) < timeOf(alone, dearest)) continue;
    best = pair;
    least = totalOf(pair);
  }
  return best;
}

} // namespace approxcc
