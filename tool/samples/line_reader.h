#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <iosfwd>
#include <string>

namespace approxcc {

/// Streams the lines of a text file as UTF-8, whatever its byte order mark and line ends. Throws Error.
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
  enum class Encoding : std::uint8_t { Bytes, Utf16Little, Utf16Big };

  std::string readChunk();
  void decode(const std::string& chunk);
  bool takeLine(std::string& line);

  std::istream& stream;
  Encoding encoding = Encoding::Bytes;
  std::string buffer;
  std::size_t position = 0;
  std::deque<std::string> peeked;
  std::size_t given = 0;
};

} // namespace approxcc
