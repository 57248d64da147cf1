#pragma once

#include "ir/kernel.h"
#include "ir/region.h"

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace approxcc {

/// One `#pragma approx` or `APPROX()`, as the preprocessor met it.
struct Pragma {
  Location location;
  /// The pragma's own text in `location.file`. Unset when another macro holds it.
  std::optional<Span> text;
  /// The annotated function's body in that file, braces included. Unset when a macro holds a brace.
  std::optional<Span> body;
};

/// What analysis finds in one source, for one GPU architecture.
struct TranslationUnit {
  std::string mainFile;
  /// In the order of the preprocessor's output.
  std::vector<Pragma> pragmas;
  std::vector<Region> regions;
  /// Those that reach a region, in the order of their definitions.
  std::vector<Kernel> kernels;
  /// Malformed pragmas, which are errors, and pragmas that mark nothing that is used.
  std::vector<Diagnostic> diagnostics;

  /// Macros to define before cuda_fp16.h, so that including it early changes nothing for the user's code.
  std::vector<std::string> halfMacros;
  /// Macros from the command line, which must not reach the runtime's headers.
  std::vector<std::string> commandLineMacros;
};

} // namespace approxcc
