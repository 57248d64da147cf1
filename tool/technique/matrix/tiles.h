#pragma once

#include "technique/matrix/fit.h"

#include <optional>
#include <vector>

namespace approxcc {

/// Those that are compiled for a setting. Each adds to the compile's time, and splitting to every launch's, so a region gets only
/// what its profiled launches gain by.
struct MatrixTiles {
  MatrixTile first;
  /// For the launches that it is expected to suit better.
  std::optional<MatrixTile> second;

  [[nodiscard]] double microseconds(const Gpu& gpu, const Workload& work, matrix::Precision precision) const;
};

MatrixTiles tilesOf(const MatrixSite& site, const std::vector<Workload>& workloads,
                    const MatrixSetting& setting);

} // namespace approxcc
