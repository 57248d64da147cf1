#include "formats/npy_reader.h"
#include "formats/readers.h"
#include "support/error.h"

#include <sstream>

namespace approxcc {
namespace {

/// A complex number is two real ones. Text fields and padding are passed over.
std::vector<NpyField> numbersIn(const NpyHeader& element) {
  std::vector<NpyField> fields;
  for (NpyField field : element.fields) {
    const int parts = field.kind == 'c' ? 2 : 1;
    if (field.kind == 'c') field.kind = 'f';
    field.size /= parts;
    for (int part = 0; part < parts && isNumber(field); ++part, field.offset += field.size)
      fields.push_back(field);
  }
  if (fields.empty()) fail("its dtype holds no numbers");
  return fields;
}

ScalarType typeOf(const NpyField& field) {
  if (field.kind != 'f') return ScalarType::Integer;
  return field.size == 2 ? ScalarType::Half : field.size == 4 ? ScalarType::Float : ScalarType::Double;
}

/// Where an array in Fortran's order keeps the element that has `index` in C's.
std::size_t columnMajorIndex(std::size_t index, const std::vector<std::size_t>& shape) {
  std::size_t position = 0;
  for (const std::size_t size : llvm::reverse(shape)) {
    position = (position * size) + (index % size);
    index /= size;
  }
  return position;
}

} // namespace

ProgramOutput parseNpy(llvm::StringRef bytes) {
  constexpr std::size_t kLongerThanAnyHeader = 2 << 20;
  std::istringstream stream(bytes.take_front(kLongerThanAnyHeader).str());
  const NpyArray array = readNpyArray(stream);
  const std::vector<NpyField> fields = numbersIn(array.element);
  const llvm::StringRef data = bytes.drop_front(static_cast<std::size_t>(stream.tellg()));

  ProgramOutput output{.shape = array.shape};
  if (fields.size() > 1 || output.shape.empty()) output.shape.push_back(fields.size());
  if (fields.size() > 1)
    for (const NpyField& field : fields) output.parts.push_back(field.name);
  for (const NpyField& field : fields) output.types.push_back(typeOf(field));
  const std::size_t elements = valueCount(output.shape) / fields.size();
  const std::size_t size = elements * array.element.rowSize;
  if (data.size() < size) fail("it is cut short: it has {0} of its array's {1} bytes", data.size(), size);
  if (data.size() > size) fail("it has {0} bytes after its array; save one array a file", data.size() - size);
  output.values.reserve(elements * fields.size());
  for (std::size_t i = 0; i < elements; ++i) {
    const std::size_t position = array.isColumnMajor ? columnMajorIndex(i, array.shape) : i;
    for (const NpyField& field : fields)
      output.values.push_back(
          valueAt(data.data() + (position * array.element.rowSize) + field.offset, field));
  }
  return output;
}

std::optional<ProgramOutput> parseRaw(llvm::StringRef bytes, llvm::StringRef type) {
  std::size_t bits = 0;
  if (type.size() < 2 || type.drop_front().getAsInteger(10, bits)) return std::nullopt;
  const NpyField element{.kind = type.front(), .size = bits / 8};
  if (bits % 8 != 0 || bits > 64 || element.kind == 'b' || !isNumber(element)) return std::nullopt;
  if (bytes.size() % element.size != 0)
    fail("its {0} bytes are not a whole number of {1}-byte values; is it cut short?", bytes.size(),
         element.size);
  ProgramOutput output{
      .shape = {bytes.size() / element.size}, .isRaw = element.kind == 'f', .types = {typeOf(element)}};
  output.values.resize(valueCount(output.shape));
  for (std::size_t i = 0; i < output.values.size(); ++i)
    output.values[i] = valueAt(bytes.data() + (i * element.size), element);
  return output;
}

} // namespace approxcc
