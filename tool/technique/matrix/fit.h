#pragma once

#include "cost/gpu.h"
#include "ir/measure.h"
#include "support/json.h"
#include "technique/matrix/setting.h"

#include <approxcc/protocol/matrix_costs.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace approxcc {

/// One precision in the region's metric, in the worst of the measured launches.
struct PrecisionError {
  /// On the half of the outputs that chooses the precision, and on the other half.
  double choosing = 0;
  double heldOut = 0;
  /// The share of outputs that were computed again exactly.
  double redone = 0;
  /// What `heldOut` is made of, if the metric is `each`.
  std::optional<Tail> tail;
  bool operator==(const PrecisionError&) const = default;
};

/// When a tile's sums are so small that the precision's roundings would break the region's budget.
matrix::Cancellation cancellationFor(const Region& region, matrix::Precision precision,
                                     const PrecisionError& error);

/// A launch in the packed schedule. Both are 0 if it was not tried.
struct PackedTime {
  /// The runtime's own estimate of its gain.
  double merit = 0;
  double microseconds = 0;
  bool operator==(const PackedTime&) const = default;
};

/// Launches of one size.
struct Workload {
  std::int64_t launches = 0;
  std::int64_t batches = 0, rows = 0, columns = 0, terms = 0;
  /// Fewer than the rows and columns make, under a mask.
  std::int64_t outputs = 0;
  /// The least microseconds that the profile measured of a launch: as written, and as `timed`. Both may be 0.
  double exactTime = 0, tiledTime = 0;
  MatrixSetting timed;
  std::array<PackedTime, matrix::kPackings> packed{};
  bool operator==(const Workload&) const = default;
};

/// A launch for which a stated contraction was found true.
struct CheckedLaunch {
  /// The grid, the block, and `Contraction::shapeValues`.
  std::vector<std::int64_t> shape;
  /// How far the output and the two operands reach from their pointers.
  std::vector<std::int64_t> bytes;
  bool operator==(const CheckedLaunch&) const = default;
};

/// What a profile showed of a matrix region, and the choice that follows from it.
struct MatrixFit {
  /// Why the stated contraction is not what the kernel computes. If set, the rest is empty.
  std::string contradiction;
  std::array<PrecisionError, matrix::kPrecisions> errors;
  /// Unset for those that no launch tried.
  std::array<std::optional<PrecisionError>, matrix::kPackings> packedErrors;
  std::vector<Workload> workloads;
  std::vector<CheckedLaunch> checked;
  /// Unset if no precision meets the budget.
  std::optional<MatrixSetting> choice;

  /// Of the worse of its schedules. Infinite in fp64, if that was not tried.
  [[nodiscard]] PrecisionError errorOf(const MatrixSetting& setting) const;
  bool operator==(const MatrixFit&) const = default;
};

/// Where a region's launches run, and whether the host can count their terms, which a choice for each launch needs.
struct MatrixSite {
  const Gpu& gpu;
  bool knowsTerms = false;
};
MatrixSite siteOf(const Region& region);

/// For all the profiled launches. Where they were timed, only the other settings are estimated, from the one that was.
double exactMicroseconds(const Gpu& gpu, const MatrixFit& fit);
double tiledMicroseconds(const MatrixSite& site, const MatrixFit& fit, const MatrixSetting& setting);

/// For a setting that packs: the merit from which on the profiled launches gain by that. Nothing if none does.
std::optional<double> leastMeritOf(const MatrixSite& site, const MatrixFit& fit,
                                   const MatrixSetting& setting);

/// The least outputs, and rows or columns, of a launch that is like those which gain. Zeros if none does.
struct Smallest {
  std::int64_t outputs = 0, side = 0;
};
Smallest smallestToGain(const MatrixSite& site, const MatrixFit& fit, const MatrixSetting& setting);

/// The fit has a workload.
matrix::SmallLaunches smallLaunchesOf(const Gpu& gpu, const MatrixFit& fit);

/// Those that pack are left out where that gains nothing.
std::vector<MatrixSetting> settingsFor(const MatrixSite& site, const MatrixFit& fit);

/// The setting that is estimated to be fastest among those whose choosing error is at most `limit`.
std::optional<MatrixSetting> chooseMatrixSetting(const MatrixSite& site, const MatrixFit& fit, double limit);

/// These read and write the members of an object.
bool mapMembers(Members& map, MatrixFit& fit);
void writeMatrixFit(json::OStream& stream, const MatrixFit& fit);

} // namespace approxcc
