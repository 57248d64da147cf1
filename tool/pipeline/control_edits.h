#pragma once

#include "nvcc/compile.h"
#include "rewrite/control_code.h"

namespace approxcc {

/// Whether --approx-control must hook the build's launches even if it has no region: under -rdc, its kernels may
/// reach those of other files.
bool mayReachOtherRegions(const nvcc::Build& build);

/// What --approx-control adds to each pass of a build, which depends on all passes of the same source.
class ControlEdits {
public:
  /// Keeps pointers into `unit`.
  void note(const std::string& source, const TranslationUnit& unit, const std::vector<Plan>& plans);

  /// Call it last: its text must come first in each prelude.
  void addTo(nvcc::Changes& changes, const nvcc::Build& build) const;

private:
  std::map<std::string, std::vector<ControlledModel>> modelsBySource;
};

} // namespace approxcc
