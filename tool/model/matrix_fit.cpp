#include "model/matrix_fit.h"

#include <algorithm>
#include <cmath>

namespace approxcc {
namespace {

// Rough figures for an H100, in microseconds. They only rank the settings until the tuner measures them.
constexpr double kMultiprocessors = 132;
constexpr double kLaunch = 2.5;
/// One multiprocessor's time to bring an operand's element into a tile, and to write an output.
constexpr double kPerElement = 0.095e-3;
constexpr double kPerOutput = 0.14e-3;
/// A step cannot be shorter than a load from L2 and two barriers.
constexpr double kPerStep = 0.6;
/// A kernel with one output a thread: for each product on the whole GPU, and for each term of one thread.
constexpr double kPerExactProduct = 1 / 4.5e6;
constexpr double kPerExactTerm = 0.01;
/// An output that is redone loads its operands alone.
constexpr double kRedoPenalty = 10;
/// A step's time over that of fp16, in the order of Precision.
constexpr std::array<double, matrix::kPrecisions> kPrecisionCosts = {1.6, 1.4, 1, 1};
/// A less accurate precision must save this much.
constexpr double kWorthwhileShare = 0.9;

double productsOf(const Workload& work) {
  return static_cast<double>(work.outputs) * static_cast<double>(work.terms);
}

double tilesIn(std::int64_t extent, int size) { return std::ceil(static_cast<double>(extent) / size); }

double microseconds(const Workload& work, const MatrixSetting& setting, double redone) {
  const MatrixTile& tile = kMatrixTiles[setting.tile];
  const double blocks =
      static_cast<double>(work.batches) * tilesIn(work.rows, tile.rows) * tilesIn(work.columns, tile.columns);
  const double steps = tilesIn(work.terms, tile.depth);
  const double perStep = (tile.rows + tile.columns) * tile.depth * kPerElement *
                         kPrecisionCosts[static_cast<std::size_t>(setting.precision)];
  const double busy =
      std::ceil(blocks / kMultiprocessors) * (steps * perStep + tile.rows * tile.columns * kPerOutput);
  // Waiting and working overlap in part.
  return kLaunch + std::hypot(busy, steps * kPerStep) +
         redone * productsOf(work) * kPerExactProduct * kRedoPenalty;
}

} // namespace

double exactMicroseconds(const MatrixFit& fit) {
  double total = 0;
  for (const Workload& work : fit.workloads)
    total += static_cast<double>(work.launches) *
             (kLaunch + std::hypot(productsOf(work) * kPerExactProduct,
                                   static_cast<double>(work.terms) * kPerExactTerm));
  return total;
}

double tiledMicroseconds(const MatrixFit& fit, const MatrixSetting& setting) {
  double total = 0;
  for (const Workload& work : fit.workloads)
    total += static_cast<double>(work.launches) *
             microseconds(work, setting, fit.errorOf(setting.precision).redone);
  return total;
}

std::optional<MatrixSetting> chooseMatrixSetting(const MatrixFit& fit, double limit) {
  std::optional<MatrixSetting> best;
  for (const matrix::Precision precision : kMatrixPrecisions) {
    if (fit.errorOf(precision).choosing > limit) continue;
    MatrixSetting fastest{precision, 0};
    for (std::size_t tile = 1; tile < kMatrixTiles.size(); ++tile)
      if (tiledMicroseconds(fit, {precision, tile}) < tiledMicroseconds(fit, fastest)) fastest.tile = tile;
    if (!best || tiledMicroseconds(fit, fastest) < kWorthwhileShare * tiledMicroseconds(fit, *best))
      best = fastest;
  }
  return best;
}

} // namespace approxcc
