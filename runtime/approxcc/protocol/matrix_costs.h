// What a tile is expected to take for a launch. approxcc chooses a region's tiles by it, and the runtime among those. Plain C++14.
#ifndef APPROXCC_PROTOCOL_MATRIX_COSTS_H
#define APPROXCC_PROTOCOL_MATRIX_COSTS_H

#include "matrix_settings.h"

namespace approxcc {
namespace matrix {

struct Job {
  static long long piecesOf(long long whole, long long piece) { return (whole + piece - 1) / piece; }

  long long tilesOf(TileSize tile) const {
    return batches * piecesOf(rows, tile.rows) * piecesOf(columns, tile.columns);
  }

  /// Among how many blocks to share the steps of each tile, so that few tiles still fill a GPU. Gathering a part takes about
  /// half as long as a step, and the second launch as long as a dozen.
  int partsOf(TileSize tile) const {
    constexpr long long kLeastSavedSteps = 16;
    const long long tiles = tilesOf(tile), steps = piecesOf(terms, tile.depth);
    long long parts = 1;
    while (tile.splits && (parts + 1) * tiles <= multiprocessors && (parts + 1) * (parts + 1) <= 2 * steps)
      ++parts;
    return steps - steps / parts - parts / 2 >= kLeastSavedSteps ? static_cast<int>(parts) : 1;
  }

  /// Without the first launch. Fitted to an H200: see docs/internals/matrices.md.
  double microsecondsOf(TileSize tile, Precision precision) const {
    // A multiprocessor's work for an operand's element and for an output, and how long one block waits in a step.
    constexpr double kPerElement = 4.85e-5, kPerOutput = 3.39e-4, kWaitPerStep = 0.234,
                     kWaitPerElement = 1.02e-4;
    constexpr double kSecondLaunch = 2.5;
    const double factor = precision == Precision::Split ? 1.6 : precision == Precision::Tf32 ? 1.4 : 1;
    const double elements = factor * (tile.rows + tile.columns) * tile.depth;
    const int parts = partsOf(tile);
    const long long blocks = piecesOf(tilesOf(tile) * parts, multiprocessors);
    const auto waves = static_cast<double>(piecesOf(blocks, tile.blocksPerMultiprocessor()));
    const auto steps = static_cast<double>(piecesOf(piecesOf(terms, tile.depth), parts));
    const double busy = static_cast<double>(blocks) *
                        (steps * elements * kPerElement + tile.rows * tile.columns * kPerOutput);
    const double waiting = waves * (steps + (parts - 1) / 2.0) * (kWaitPerStep + elements * kWaitPerElement);
    // The two overlap in part.
    return __builtin_sqrt(busy * busy + waiting * waiting) + (parts > 1 ? kSecondLaunch : 0);
  }

  long long batches, rows, columns, terms;
  int multiprocessors;
};

/// What a profile tells of launches that are smaller than all of its own.
struct SmallLaunches {
  /// Whether the user's kernel is expected to end before a tile would. In doubt about a term's time, it takes a long one.
  bool areBetterExact(Job job, TileSize tile, Precision precision) const {
    constexpr double kPerTerm = 0.05;
    job.multiprocessors = multiprocessors;
    if (job.terms == 0) job.terms = usualTerms;
    const auto terms = static_cast<double>(job.terms);
    const double products =
        static_cast<double>(job.batches) * static_cast<double>(job.rows * job.columns) * terms;
    if (products >= leastProducts) return false;
    const double tiled = job.microsecondsOf(tile, precision);
    return products * perProduct < tiled && terms * kPerTerm < tiled;
  }

  /// Of a profiled launch, and the microseconds that the user's kernel took for one.
  double leastProducts, perProduct;
  /// For a launch whose terms the host cannot count.
  long long usualTerms;
  int multiprocessors;
};

} // namespace matrix
} // namespace approxcc

#endif
