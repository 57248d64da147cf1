#pragma once

#include "ir/diagnostic.h"
#include "nvcc/lexer.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace approxcc::nvcc {

/// `# 12 "file.h" 1 3`, in a preprocessor's output.
struct LineMarker {
  unsigned line = 0;
  /// In its quotes.
  std::string_view quotedFile;
  bool entersFile = false;
  bool leavesFile = false;
  bool isSystemHeader = false;

  [[nodiscard]] std::string file() const;
};

/// Nothing for any other directive.
std::optional<LineMarker> readLineMarker(const Token& directive);

/// Visits each directive that is no line marker, with its place in the source.
void forEachDirective(std::string_view preprocessed,
                      llvm::function_ref<void(const Token&, const Location&)> visit);

} // namespace approxcc::nvcc
