#pragma once

#include "nvcc/build.h"
#include "region/translation_unit.h"
#include "sampling/sampler.h"

#include <cstddef>
#include <vector>

namespace approxcc {

/// A device pass that holds pragmas, with what analysis found in it.
struct AnalysedPass {
  /// Index into `Build::passes`.
  std::size_t index = 0;
  TranslationUnit unit;
  HostCompiler hostCompiler;
};

/// Analyses the build's annotated passes, in parallel. Locations are valid from this process's working directory.
std::vector<AnalysedPass> analysePasses(const nvcc::Build& build);

} // namespace approxcc
