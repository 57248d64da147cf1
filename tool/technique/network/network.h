#pragma once

#include "technique/model_technique.h"

namespace approxcc {

/// Small networks on tensor cores, which the trainer fits.
const ModelTechnique& networkTechnique();

} // namespace approxcc
