#include "formats/npy_header.h"

#include "formats/columns.h"
#include "formats/python_literal.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <istream>

namespace approxcc {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kMaxHeaderSize = 1 << 20;
constexpr std::size_t kMaxRowSize = 1 << 20;
constexpr std::size_t kMaxFields = 1 << 14;
constexpr std::size_t kMaxNameSize = 1 << 10;

std::string readBytes(std::istream& stream, std::size_t count) {
  std::string bytes(count, '\0');
  if (!stream.read(bytes.data(), static_cast<std::streamsize>(count))) fail("the NPY header is cut short");
  return bytes;
}

std::string readHeaderText(std::istream& stream) {
  const std::string start = readBytes(stream, kMagic.size() + 2);
  if (!start.starts_with(kMagic)) fail("this is not an NPY file");
  const int version = static_cast<unsigned char>(start[kMagic.size()]);
  if (version < 1 || version > 3)
    fail("NPY version {0} is not known; save it as version 3 or older", version);
  const std::string littleEndianSize = readBytes(stream, version == 1 ? 2 : 4);
  std::size_t size = 0;
  for (const char byte : llvm::reverse(littleEndianSize)) size = size << 8 | static_cast<unsigned char>(byte);
  if (size > kMaxHeaderSize) fail("the NPY header is longer than {0} bytes", kMaxHeaderSize);
  return readBytes(stream, size);
}

const PythonLiteral& memberOf(const PythonLiteral& dictionary, std::string_view key) {
  for (std::size_t i = 0; i + 1 < dictionary.items.size(); i += 2)
    if (dictionary.items[i].atom == key) return dictionary.items[i + 1];
  fail("the NPY header has no '{0}'", key);
}

std::vector<std::size_t> shapeOf(const PythonLiteral& tuple) {
  std::vector<std::size_t> shape;
  for (const PythonLiteral& item : tuple.items)
    if (llvm::StringRef(item.atom).rtrim('L').getAsInteger(10, shape.emplace_back()))
      fail("the NPY header has the size {0}", quotedExcerpt(item.atom));
  return shape;
}

void addScalar(NpyHeader& header, const std::string& name, llvm::StringRef type) {
  NpyField field{.name = name, .isBigEndian = type.starts_with(">"), .offset = header.rowSize};
  type = type.ltrim("<>|=");
  if (type.starts_with("O")) fail("the array holds Python objects; save it with a numeric dtype");
  llvm::StringRef size = type.substr(1);
  if (size.consumeInteger(10, field.size) || field.size > kMaxRowSize)
    fail("the NPY type {0} is not known", quotedExcerpt(type));
  field.kind = type.front();
  if (field.kind == 'U') field.size *= 4;
  header.rowSize += field.size;
  header.fields.push_back(field);
  if (header.rowSize > kMaxRowSize || header.fields.size() > kMaxFields)
    fail("the array has over {0} columns, or over {1} bytes a row; save one call a row", kMaxFields,
         kMaxRowSize);
}

void addFields(NpyHeader& header, const std::string& name, const PythonLiteral& type,
               llvm::ArrayRef<std::size_t> shape) {
  if (name.size() > kMaxNameSize) fail("the field name {0} is too long", quotedExcerpt(name));
  if (llvm::is_contained(shape, 0) || (type.isCollection && type.items.empty()))
    fail("the field {0} holds nothing", quotedExcerpt(name));
  if (!shape.empty()) {
    for (std::size_t i = 0; i < shape.front(); ++i)
      addFields(header, text("{0}[{1}]", name, i), type, shape.drop_front());
    return;
  }
  if (!type.isCollection) addScalar(header, name, type.atom);
  for (const PythonLiteral& member : type.items) {
    if (member.items.size() < 2) fail("the NPY header has a field with no type");
    // A field with a title is named by a pair.
    const PythonLiteral& label =
        member.items[0].items.empty() ? member.items[0] : member.items[0].items.back();
    addFields(header, name.empty() ? label.atom : text("{0}.{1}", name, label.atom), member.items[1],
              member.items.size() > 2 ? shapeOf(member.items[2]) : std::vector<std::size_t>());
  }
}

} // namespace

NpyHeader readNpyHeader(std::istream& stream) {
  const std::string source = readHeaderText(stream);
  std::string_view rest = source;
  const PythonLiteral dictionary = takePythonLiteral(rest);
  const PythonLiteral& type = memberOf(dictionary, "descr");
  const std::vector<std::size_t> shape = shapeOf(memberOf(dictionary, "shape"));
  const std::size_t width = shape.size() == 2 ? shape[1] : 1;
  if (shape.empty() || shape.size() > 2 || width == 0 || (type.isCollection && width != 1))
    fail("an array of shape ({0:$[, ]}) is not a table; save one call a row",
         llvm::make_range(shape.begin(), shape.end()));

  NpyHeader header;
  header.rowCount = shape.front();
  header.hasNames = type.isCollection;
  header.isColumnMajor = width > 1 && memberOf(dictionary, "fortran_order").atom == "True";
  header.comment = llvm::StringRef(rest).trim("# \n");
  for (std::size_t i = 0; i < width; ++i) addFields(header, "", type, {});
  if (header.rowCount > kMaxRows) fail("it has {0} rows, and the limit is {1}", header.rowCount, kMaxRows);
  return header;
}

NpyArray readNpyArray(std::istream& stream) {
  const std::string source = readHeaderText(stream);
  std::string_view rest = source;
  const PythonLiteral dictionary = takePythonLiteral(rest);
  NpyArray array{.shape = shapeOf(memberOf(dictionary, "shape")),
                 .isColumnMajor = memberOf(dictionary, "fortran_order").atom == "True"};
  addFields(array.element, "", memberOf(dictionary, "descr"), {});
  return array;
}

std::string npyHeaderFor(const std::vector<std::string>& columns, std::size_t rowCount,
                         const std::string& comment) {
  const auto field = [](const std::string& name) { return "(" + pythonString(name) + ", '<f8')"; };
  std::string body = "{'descr': [" + llvm::join(llvm::map_range(columns, field), ", ") +
                     "], 'fortran_order': False, 'shape': (" + std::to_string(rowCount) + ",)} # " + comment;

  // Version 3 is the one with UTF-8 names and a long header. Every reader knows version 1.
  constexpr std::size_t kAlignment = 64;
  const bool isPlain = llvm::isASCII(body) && body.size() + kAlignment <= 0xffff;
  const std::size_t sizeBytes = isPlain ? 2 : 4;
  std::string start = std::string(kMagic) + (isPlain ? '\1' : '\3') + '\0';
  body.append(kAlignment - 1 - ((start.size() + sizeBytes + body.size()) % kAlignment), ' ');
  body += '\n';
  for (std::size_t i = 0; i < sizeBytes; ++i) start += static_cast<char>(body.size() >> (8 * i));
  return start + body;
}

} // namespace approxcc
