#pragma once

#include "program/sources.h"
#include "support/error.h"
#include "tune/bench/arguments.h"

namespace approxcc {

/// Does what docs/tuning.md describes, and prints the result. Throws Error or UsageError.
void tune(const Inputs& inputs, const TuneArguments& arguments, Reporter& reporter);

} // namespace approxcc
