#pragma once

#include "support/error.h"
#include "technique/model.h"

#include <approxcc/protocol/model_file.h>

#include <string>

namespace approxcc {

/// A model as data, with the code that runs any model of its shape.
struct LoadableModel {
  control::ModelFile file;
  /// Where the file's bounds, and its lists, start.
  std::size_t boundsWord = 0;
  std::size_t listsWord = 0;
  /// Defines `Shape` and `evaluateLoaded`.
  std::string code;
};

/// Throws Error unless the model fits the region.
LoadableModel loadableModel(const Region& region, const Model& model);

/// Whether a program that was built with one of them can load the other.
inline bool haveSameShape(const Region& region, const Model& one, const Model& other) {
  return loadableModel(region, one).file.shape == loadableModel(region, other).file.shape;
}

} // namespace approxcc
