#pragma once

#include "formats/program_output.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <span>

namespace approxcc {

bool isMark(char character);
bool hasWords(const TextLine& line);
/// Where its values end among the result's.
std::size_t endOf(const TextLine& line);

/// What stands above a line of numbers, and may say what they are. Equal wordings have equal numbers here.
struct Section {
  /// The last lines of words alone. Over bare numbers, the last lines with any words.
  std::size_t heading = 0;
  /// The heading's, which may hold the titles of columns.
  const TextLine* lastLine = nullptr;
  /// The line before a long run of one wording, such as `gamma of 200 options:`.
  std::size_t introduction = 0;
};

void forEachLineOfValues(std::span<const TextLine> lines,
                         llvm::function_ref<void(const TextLine&, const Section&)> visit);

} // namespace approxcc
