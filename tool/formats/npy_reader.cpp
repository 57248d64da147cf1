#include "formats/npy_reader.h"

#include "support/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <istream>
#include <limits>

namespace approxcc {
namespace {

constexpr std::size_t kBlockSize = 1 << 22;

double fromHalf(std::uint64_t bits) {
  const auto exponent = static_cast<int>(bits >> 10 & 0x1f);
  const auto fraction = static_cast<double>(bits & 0x3ff);
  double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 0x1f) size = fraction == 0 ? HUGE_VAL : std::numeric_limits<double>::quiet_NaN();
  return (bits & 0x8000) != 0 ? -size : size;
}

std::vector<NpyField> fieldsByName(const NpyHeader& header, const Request& request) {
  std::vector<std::string> names;
  names.reserve(header.fields.size());
  for (const NpyField& field : header.fields) names.push_back(field.name);
  const ColumnMatch match = matchColumns(names, request.names);
  if (!match.problem.empty()) throw Error(match.problem);
  std::vector<NpyField> fields;
  fields.reserve(match.positions.size());
  for (const std::size_t position : match.positions) fields.push_back(header.fields[position]);
  return fields;
}

std::vector<NpyField> fieldsByPosition(const NpyHeader& header, const Request& request) {
  std::vector<NpyField> fields = header.fields;
  if (fields.size() != request.names.size() && fields.size() != request.names.size() + request.unreadOutputs)
    fail("the array has {0} unnamed columns; it needs exactly {1} ({2}), or named fields", fields.size(),
         request.names.size(), llvm::join(request.names, ", "));
  fields.resize(request.names.size());
  return fields;
}

void readBytes(std::istream& stream, char* destination, std::size_t count, const NpyHeader& header) {
  if (!stream.read(destination, static_cast<std::streamsize>(count)))
    fail("the file ends before the {0} rows that its header announces", header.rowCount);
}

/// Reads `count` rows from row `first` on. The block keeps the file's order.
void readBlock(std::istream& stream, std::streampos start, const NpyHeader& header, std::size_t first,
               std::size_t count, std::string& block) {
  block.resize(count * header.rowSize);
  if (!header.isColumnMajor) {
    readBytes(stream, block.data(), block.size(), header);
    return;
  }
  if (start < 0) fail("an array in Fortran order cannot be read from a pipe");
  for (const NpyField& field : header.fields) {
    stream.seekg(start +
                 static_cast<std::streamoff>((field.offset * header.rowCount) + (first * field.size)));
    readBytes(stream, &block[field.offset * count], count * field.size, header);
  }
}

} // namespace

bool isNumber(const NpyField& field) {
  if (!std::has_single_bit(field.size)) return false;
  if (field.kind == 'f') return field.size >= 2 && field.size <= sizeof(long double);
  return llvm::StringRef("iub").contains(field.kind) && field.size <= 8;
}

double valueAt(const char* source, const NpyField& field) {
  std::array<char, sizeof(long double)> bytes{};
  if (field.isBigEndian)
    std::reverse_copy(source, source + field.size, bytes.begin());
  else
    std::copy_n(source, field.size, bytes.begin());
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), sizeof bits);
  if (field.kind == 'i') return static_cast<double>(llvm::SignExtend64(bits, 8 * field.size));
  if (field.kind != 'f') return static_cast<double>(bits);
  switch (field.size) {
  case 2: return fromHalf(bits);
  case 4: return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  case 8: return std::bit_cast<double>(bits);
  default: return static_cast<double>(std::bit_cast<long double>(bytes));
  }
}

void readNpyRows(std::istream& stream, const NpyHeader& header, const Request& request, const RowSink& sink) {
  const std::vector<NpyField> fields =
      header.hasNames ? fieldsByName(header, request) : fieldsByPosition(header, request);
  for (std::size_t i = 0; i < fields.size(); ++i)
    if (!isNumber(fields[i])) fail("column '{0}' does not hold real numbers", request.names[i]);

  const std::streampos start = stream.tellg();
  const std::size_t blockRows = kBlockSize / std::max<std::size_t>(header.rowSize, 1);
  std::string block;
  std::vector<double> row(fields.size());
  for (std::size_t first = 0; first < header.rowCount; first += blockRows) {
    const std::size_t count = std::min(blockRows, header.rowCount - first);
    readBlock(stream, start, header, first, count, block);
    for (std::size_t r = 0; r < count; ++r) {
      for (std::size_t i = 0; i < fields.size(); ++i) {
        const NpyField& field = fields[i];
        const std::size_t offset = header.isColumnMajor ? (field.offset * count) + (r * field.size)
                                                        : (r * header.rowSize) + field.offset;
        row[i] = valueAt(&block[offset], field);
      }
      sink(row);
    }
  }
}

} // namespace approxcc
