#include "samples/line_reader.h"

#include "support/error.h"

#include <llvm/Support/ConvertUTF.h>

#include <algorithm>
#include <array>
#include <istream>

namespace approxcc {
namespace {

constexpr std::size_t kChunkSize = 1 << 16;
constexpr llvm::StringRef kByteOrderMark = "\xef\xbb\xbf";

void refuseArchives(llvm::StringRef start) {
  if (start.starts_with("PK\3\4") || start.starts_with("\xd0\xcf\x11\xe0"))
    fail("this is a workbook or an archive (.xlsx, .npz); save the table as CSV or NPY");
  if (start.starts_with("\x1f\x8b")) fail("this file is compressed; unpack it first");
}

/// Half a surrogate pair becomes '?': no number needs those characters.
void appendUtf8(std::string& destination, unsigned unit) {
  std::array<char, UNI_MAX_UTF8_BYTES_PER_CODE_POINT> bytes{};
  char* end = bytes.data();
  if (llvm::ConvertCodePointToUTF8(unit, end))
    destination.append(bytes.data(), end);
  else
    destination += '?';
}

} // namespace

LineReader::LineReader(std::istream& stream) : stream(stream) {
  const std::string start = readChunk();
  refuseArchives(start);
  // Without a mark, UTF-16 shows by the zero byte of its first character.
  if (start.starts_with("\xff\xfe") || (start.size() >= 2 && start[1] == '\0'))
    encoding = Encoding::Utf16Little;
  else if (start.starts_with("\xfe\xff") || start.starts_with('\0'))
    encoding = Encoding::Utf16Big;
  decode(start);
  if (llvm::StringRef(buffer).split('\n').first.contains('\0')) fail("this is neither a CSV nor an NPY file");
}

std::string LineReader::readChunk() {
  std::string chunk(kChunkSize, '\0');
  stream.read(chunk.data(), kChunkSize);
  if (stream.bad()) fail("the file cannot be read to its end");
  chunk.resize(static_cast<std::size_t>(stream.gcount()));
  return chunk;
}

void LineReader::decode(const std::string& chunk) {
  buffer.erase(0, position);
  position = 0;
  if (encoding == Encoding::Bytes) {
    buffer += chunk;
  } else {
    const std::size_t high = encoding == Encoding::Utf16Little ? 1 : 0;
    for (std::size_t i = 0; i + 1 < chunk.size(); i += 2)
      appendUtf8(buffer, (static_cast<unsigned char>(chunk[i + high]) * 256U) +
                             static_cast<unsigned char>(chunk[i + 1 - high]));
  }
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
    decode(readChunk());
  }
  if (position == buffer.size()) return false;
  llvm::StringRef content = llvm::StringRef(buffer).slice(position, end);
  content.consume_front(kByteOrderMark); // Joined files have several.
  content.consume_back("\x1a");          // DOS ends a file so.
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
