#pragma once

#include "nvcc/build.h"
#include "pipeline/options.h"

#include <optional>
#include <string>

namespace approxcc {

/// Does what nvcc would, with the regions approximated, or recording their calls for `trial`. Whatever goes wrong
/// in approxcc itself gives a warning and an exact build. Returns the exit status.
int compileBuild(const nvcc::Build& build, const Options& options, const std::optional<std::string>& trial);

} // namespace approxcc
