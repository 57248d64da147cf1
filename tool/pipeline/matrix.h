#pragma once

#include "pipeline/reporter.h"
#include "pipeline/status.h"
#include "profile/matrix_reports.h"
#include "rewrite/matrix_plan.h"
#include "store/store.h"
#include "tuning/space.h"

#include <utility>

// What the pipeline does for a matrix region. Its profile is in the cache, and its fit in the store.
namespace approxcc {

/// Those of this region.
MatrixReports reportsOf(const Region& region, MatrixReports reports);

/// Adds the region's share of a run's reports to its profile, and says what they show.
void storeMatrixProfile(const Region& region, const StoreEntry& entry, const MatrixReports& reports,
                        llvm::raw_ostream& results, Reporter& reporter);

/// Throws Error if the region has no profile.
MatrixFit fitMatrix(const Region& region, const StoreEntry& entry);

/// Throws Error unless the variant suits the region, whatever its kind.
void checkMatrixVariant(const Region& region, const Variant& variant);

/// Leaves tuning aside. `source` is the file to name in a remedy's command.
Status matrixStatus(const Region& region, const StoreEntry& entry, const RegionFile& file,
                    const std::string& source, bool force);

/// These take `Status::matrix`, which is not empty, and throw Error if the store has no fit.
MatrixPlan matrixPlan(const StoreEntry& entry, const std::string& setting);
/// `fp16 128x64x32, held-out error l2 0.03%, budget 1%`.
std::string describeMatrixChoice(const Region& region, const StoreEntry& entry, const std::string& setting);

/// Labels and texts: the roles, and if it is fitted, each precision's error and the profiled sizes.
/// Empty for any other region.
std::vector<std::pair<std::string, std::string>> matrixFacts(const Region& region, const Path& store);

/// Whether the tuner must profile it first.
bool lacksMatrixProfile(const Region& region, const StoreEntry& entry);

/// Brings the stored fit up to date with the profile, and adds every precision and tile to the exact option.
/// If there are none, it sets the obstacle instead.
void addMatrixOptions(tuning::RegionSpace& space, const Region& region, const StoreEntry& entry);

} // namespace approxcc
