#pragma once

#include "approxcc/protocol/matrix_report.h"
#include "ir/region.h"
#include "model/matrix_fit.h"
#include "support/files.h"

#include <vector>

namespace approxcc {

/// One for each measured launch.
using MatrixReports = std::vector<matrix::Report>;

/// Those of all regions that a profiled run left in its folder.
MatrixReports collectMatrixReports(const Path& folder);

/// The cache's file. A missing one holds no reports, and one of another version throws Error.
MatrixReports readMatrixReports(const Path& file);
void writeMatrixReports(const Path& file, const MatrixReports& reports);

struct MatrixSummary {
  /// Without a choice. It has no workload if no launch showed anything.
  MatrixFit fit;
  /// About launches that stay exact.
  std::vector<std::string> warnings;
};

/// The reports are the region's.
MatrixSummary summarise(const Region& region, const MatrixReports& all);

} // namespace approxcc
