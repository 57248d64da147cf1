#pragma once

#include <cstddef>
#include <deque>
#include <iosfwd>
#include <string>

namespace approxcc {

/// Streams the lines of a text file, whatever its line ends. One in UTF-16 is read whole. Throws Error.
class LineReader {
public:
  static constexpr std::size_t kMaxLineSize = 1 << 20;

  explicit LineReader(std::istream& stream);

  /// False at the end of the file.
  bool next(std::string& line);
  /// The line that `next` would give after skipping `count` lines, or null.
  const std::string* peek(std::size_t count);
  /// Of the line that `next` gave last, from 1.
  [[nodiscard]] std::size_t number() const { return given; }

private:
  std::string readChunk();
  bool takeLine(std::string& line);

  std::istream& stream;
  std::string buffer;
  std::size_t position = 0;
  std::deque<std::string> peeked;
  std::size_t given = 0;
};

} // namespace approxcc
