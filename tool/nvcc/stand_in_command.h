#pragma once

#include "nvcc/build.h"
#include "nvcc/stage.h"
#include "support/process.h"

namespace approxcc::nvcc {

/// The build's command, changed so that nvcc runs approxcc's stand-ins, and so that no cache keeps or serves what it
/// makes. Adds the stand-ins to the stage. Throws Error.
Command commandWithStandIns(const Build& build, const Stage& stage);

} // namespace approxcc::nvcc
