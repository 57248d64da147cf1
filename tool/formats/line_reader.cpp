#include "formats/line_reader.h"

#include "support/error.h"
#include "support/unicode.h"

#include <algorithm>
#include <istream>
#include <utility>

namespace approxcc {
namespace {

constexpr std::size_t kChunkSize = 1 << 16;

void refuseArchives(llvm::StringRef start) {
  if (start.starts_with("PK\3\4") || start.starts_with("\xd0\xcf\x11\xe0"))
    fail("this is a workbook or an archive (.xlsx, .npz); save the table as CSV or NPY");
  if (start.starts_with("\x1f\x8b")) fail("this file is compressed; unpack it first");
}

} // namespace

LineReader::LineReader(std::istream& stream) : stream(stream) {
  buffer = readChunk();
  refuseArchives(buffer);
  if (hasUtf16Mark(buffer)) {
    while (stream.good()) buffer += readChunk();
    buffer = fromUtf16(buffer);
  }
  if (llvm::StringRef(buffer).split('\n').first.contains('\0'))
    fail("this is neither a CSV nor an NPY file; {0}", kUnmarkedUtf16);
}

std::string LineReader::readChunk() {
  std::string chunk(kChunkSize, '\0');
  stream.read(chunk.data(), kChunkSize);
  if (stream.bad()) fail("the file cannot be read to its end");
  chunk.resize(static_cast<std::size_t>(stream.gcount()));
  return chunk;
}

bool LineReader::takeLine(std::string& line) {
  const auto findEnd = [&] {
    const llvm::StringRef rest = llvm::StringRef(buffer).drop_front(position);
    return position + rest.take_until([](char next) { return next == '\n' || next == '\r'; }).size();
  };
  std::size_t end = findEnd();
  // The character after the end tells CRLF from CR.
  for (; end + 1 >= buffer.size() && stream.good(); end = findEnd()) {
    if (end - position > kMaxLineSize)
      fail("row {0} is longer than {1} bytes", given + peeked.size() + 1, kMaxLineSize);
    buffer.erase(0, std::exchange(position, 0)) += readChunk();
  }
  if (position == buffer.size()) return false;
  llvm::StringRef content = llvm::StringRef(buffer).slice(position, end);
  content.consume_front(kUtf8Mark); // Joined files have several.
  content.consume_back("\x1a");     // DOS ends a file so.
  line = content;
  position = std::min(buffer.size(), end + (buffer.compare(end, 2, "\r\n") == 0 ? 2 : 1));
  return true;
}

bool LineReader::next(std::string& line) {
  if (!peeked.empty()) {
    line = std::move(peeked.front());
    peeked.pop_front();
  } else if (!takeLine(line)) {
    return false;
  }
  ++given;
  return true;
}

const std::string* LineReader::peek(std::size_t count) {
  for (std::string line; peeked.size() <= count; peeked.push_back(line))
    if (!takeLine(line)) return nullptr;
  return &peeked[count];
}

} // namespace approxcc
