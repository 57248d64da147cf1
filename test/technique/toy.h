#pragma once

#include "technique/technique.h"

namespace approxcc {

/// A straight line for a function of one float. It shows all that a new technique takes.
const Technique& toyTechnique();

} // namespace approxcc
