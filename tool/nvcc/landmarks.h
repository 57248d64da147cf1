#pragma once

#include "ir/landmark.h"
#include "nvcc/lexer.h"

#include <optional>
#include <string>
#include <vector>

namespace approxcc::nvcc {

/// Positions in `Landmarks::tokens` of the parts of a launch.
struct LaunchTokens {
  std::size_t begin = 0;
  std::size_t name = 0;
  /// `<<<` is two tokens, and `>>>` three.
  std::size_t opener = 0;
  std::size_t closer = 0;
  /// The last `)`.
  std::size_t last = 0;
};

/// Finds, in one pass's preprocessed text, what analysis found in Clang's. Each answer is empty if they differ there.
class Landmarks {
public:
  explicit Landmarks(std::string_view preprocessed);

  /// A position in `tokens`.
  [[nodiscard]] std::optional<std::size_t> find(const Landmark& landmark) const;
  /// An offset into the text.
  [[nodiscard]] std::optional<std::size_t> find(const DeclarationEnd& end) const;
  [[nodiscard]] std::optional<LaunchTokens> find(const LaunchPlace& launch) const;

  /// A line marker that gives what follows it the file and line of `offset`, with the line ends around it.
  [[nodiscard]] std::string markerFor(std::size_t offset, bool asSystemHeader) const;

  /// Without directives and comments.
  std::vector<Token> tokens;

private:
  struct Marker {
    /// Of the line after it.
    std::size_t offset = 0;
    unsigned line = 0;
    /// In quotes.
    std::string_view file;
    bool isSystemHeader = false;
  };

  void addMarker(const Token& directive);
  [[nodiscard]] Marker placeOf(std::size_t offset) const;
  [[nodiscard]] bool is(std::size_t position, std::string_view text) const;

  std::string_view preprocessed;
  std::vector<Marker> markers = {{.line = 1, .file = R"("")"}};
};

} // namespace approxcc::nvcc
