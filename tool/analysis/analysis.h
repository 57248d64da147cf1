#pragma once

#include "ir/preprocessing.h"
#include "ir/translation_unit.h"

#include <string>
#include <vector>

namespace approxcc {

/// One device pass of nvcc over one source.
struct ParseRequest {
  std::string file;
  /// The flags that nvcc gives its preprocessor: -D, -U, -I, -isystem, -include and -std, nvcc's own among them.
  /// Each is one element, or two with its value. Others are ignored.
  std::vector<std::string> preprocessorFlags;
  /// The directory above the toolkit's bin/nvcc.
  std::string toolkitRoot;
  /// The value of `__CUDA_ARCH__`, such as 900.
  int architecture = 0;
  Preprocessing preprocessing;
};

/// Finds and describes the regions of a source. Code that Clang cannot parse gives refused regions.
TranslationUnit analyse(const ParseRequest& request);

} // namespace approxcc
