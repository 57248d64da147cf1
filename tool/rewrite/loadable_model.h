#pragma once

#include "model/candidate.h"

#include <approxcc/protocol/model_file.h>

namespace approxcc {

/// A candidate as data, with the code that runs any model of its shape.
struct LoadableModel {
  control::ModelFile file;
  /// Where the file's bounds, and its lists, start.
  std::size_t boundsWord = 0;
  std::size_t listsWord = 0;
  /// Defines `Shape` and `evaluateLoaded`.
  std::string code;
};

/// Throws Error unless the candidate fits the region.
LoadableModel loadableModel(const Region& region, const Candidate& candidate);

} // namespace approxcc
