#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace approxcc::report {

struct SourceLine {
  /// From 1.
  std::size_t number = 0;
  std::string text;
};

/// A line of the original beside the one that it became. An added or a removed line stands alone.
struct LinePair {
  std::optional<SourceLine> original;
  std::optional<SourceLine> rewritten;

  [[nodiscard]] bool isChanged() const {
    return !original || !rewritten || original->text != rewritten->text;
  }
};

/// Lines that follow each other in one file.
struct Excerpt {
  std::string file;
  std::vector<LinePair> lines;
};

/// The whole file. Throws Error.
Excerpt alignLines(const std::string& file, const std::string& original, const std::string& rewritten);

/// The original's lines from `first` to `last`, with what was added between them and right after them.
Excerpt linesOf(const Excerpt& whole, std::size_t first, std::size_t last);

/// Each run of changed lines, with a few lines around it.
std::vector<Excerpt> changesIn(const Excerpt& whole);

} // namespace approxcc::report
