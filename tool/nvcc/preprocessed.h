#pragma once

#include "ir/edits.h"

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

/// Edits to the preprocessor's output. None of them moves a line.
namespace approxcc::nvcc {

struct Replacement {
  std::size_t begin = 0;
  std::size_t end = 0;
  /// Orders those that begin at one place.
  Anchor anchor = Anchor::AtPragma;
  std::string code;
};

struct Pragmas {
  std::vector<Location> places;
  std::vector<Diagnostic> misspelt;
};

Pragmas pragmasIn(std::string_view preprocessed);

std::string removePragmas(std::string_view preprocessed);

/// Removes the pragmas, and makes the insertions and `replacements`. Throws Error if the text is not what the edits
/// were made for.
std::string makeInsertions(std::string_view preprocessed, const Edits& edits,
                           std::vector<Replacement> replacements = {});

/// Whether a pragma that starts with this word was surely meant to start with `approx`, and does not.
bool isMisspeltApprox(std::string_view word);

} // namespace approxcc::nvcc
