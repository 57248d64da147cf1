#include "quality/formats.h"
#include "samples/npy_reader.h"
#include "support/error.h"

#include <cmath>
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

/// Where an array in Fortran's order keeps the element that has `index` in C's.
std::size_t columnMajorIndex(std::size_t index, const std::vector<std::size_t>& shape) {
  std::size_t position = 0;
  for (const std::size_t size : llvm::reverse(shape)) {
    position = (position * size) + (index % size);
    index /= size;
  }
  return position;
}

ProgramOutput parseRaw(llvm::StringRef bytes, const NpyField& type) {
  if (bytes.size() % type.size != 0)
    fail("its {0} bytes are not a whole number of {1}-byte values; is it cut short?", bytes.size(),
         type.size);
  ProgramOutput output{.shape = {bytes.size() / type.size}};
  output.values.resize(valueCount(output.shape));
  for (std::size_t i = 0; i < output.values.size(); ++i)
    output.values[i] = valueAt(bytes.data() + (i * type.size), type);
  return output;
}

/// Of every other float, the shares that have the sizes of random bits.
struct Extremes {
  double tiny = 0;
  double huge = 0;
};

Extremes extremesOf(const std::vector<double>& floats, std::size_t first) {
  Extremes extremes;
  double count = 0;
  for (std::size_t i = first; i < floats.size(); i += 2) {
    const double size = std::abs(floats[i]);
    if (size == 0 || !std::isfinite(size)) continue;
    ++count;
    extremes.tiny += size < 1e-15 ? 1 : 0;
    extremes.huge += size > 1e15 ? 1 : 0;
  }
  return count == 0 ? extremes : Extremes{extremes.tiny / count, extremes.huge / count};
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

std::optional<ProgramOutput> parseTypedRaw(llvm::StringRef bytes, llvm::StringRef extension) {
  std::size_t bits = 0;
  if (extension.size() < 3 || extension.drop_front(2).getAsInteger(10, bits)) return std::nullopt;
  const NpyField type{.kind = extension[1], .size = bits / 8};
  if (bits % 8 != 0 || bits > 64 || type.kind == 'b' || !isNumber(type)) return std::nullopt;
  return parseRaw(bytes, type);
}

ProgramOutput parseRawFloats(llvm::StringRef bytes) {
  ProgramOutput output = parseRaw(bytes, {.size = sizeof(float)});
  output.guess = "raw 32-bit floats";
  // As floats, the low halves of doubles have any size, and the high halves are close to 1.
  const auto isRandom = [](const Extremes& extremes) { return extremes.tiny > 0.1 && extremes.huge > 0.1; };
  if (!isRandom(extremesOf(output.values, 0))) return output;
  if (isRandom(extremesOf(output.values, 1)) || bytes.size() % sizeof(double) != 0)
    fail("it is not text, NPY, PNG or PGM, and makes no sense as raw floats; "
         "an extension such as .f32, .f16, .u8 or .i32 names a raw type");
  output = parseRaw(bytes, {.size = sizeof(double)});
  output.guess = "raw 64-bit floats";
  return output;
}

} // namespace approxcc
