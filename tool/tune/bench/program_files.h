#pragma once

#include "tune/bench/subjects.h"

namespace approxcc {

/// The code of the program that is being tuned. Where a command of the user's builds it, or it is linked with
/// objects, nothing tells which sources go into it, and all of the project's count.
ProgramCode programCodeOf(const Inputs& inputs, bool isBuiltByUser, const std::vector<Tunable>& subjects);

} // namespace approxcc
