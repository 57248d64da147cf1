#pragma once

#include "program/selection.h"

#include <functional>

namespace approxcc {

/// Which calls `recordCalls` keeps, and where it says so.
struct Recording {
  std::string run;
  std::string build;
  std::function<bool(const Region&)> isWanted = [](const Region&) { return true; };
  /// What it returns is held while the program runs.
  std::function<std::unique_ptr<FileLock>()> reserveGpu = [] { return nullptr; };
  llvm::raw_ostream& results;
};

/// Builds the program so that it records the regions' calls, runs it, and adds them to their profiles.
void recordCalls(const Inputs& inputs, const Recording& recording, const std::vector<FoundRegion>& regions,
                 Reporter& reporter);

} // namespace approxcc
