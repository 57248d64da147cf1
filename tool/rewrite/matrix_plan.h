#pragma once

#include "model/matrix_fit.h"

namespace approxcc {

struct MatrixPlan {
  MatrixSetting setting;
  /// The only launches that a stated contraction serves.
  std::vector<CheckedLaunch> checked;
  /// In the region's metric, for the generated code's comment.
  double heldOutError = 0;
};

} // namespace approxcc
