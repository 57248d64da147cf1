#pragma once

#include "compile/options.h"
#include "compile/trial.h"
#include "nvcc/build.h"

#include <optional>

namespace approxcc {

/// Does what nvcc would, with the regions approximated, or as `trial` plans them. Whatever goes wrong
/// in approxcc itself gives a warning and an exact build. Returns the exit status.
int compileBuild(const nvcc::Build& build, const Options& options, const std::optional<TrialPlan>& trial);

} // namespace approxcc
