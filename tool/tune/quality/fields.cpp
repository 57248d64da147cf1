#include "tune/quality/fields.h"

#include "formats/columns.h"
#include "support/error.h"
#include "tune/quality/text_fields.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace approxcc {
namespace {

/// One field for each name. `names` has one for each index along an axis whose neighbours are `stride` apart.
void addAxis(std::vector<Field>& fields, const std::vector<std::string>& names, std::size_t stride,
             std::size_t count) {
  std::vector<std::size_t> fieldAt;
  for (const auto& [index, name] : llvm::enumerate(names)) {
    if (index == 0 || name != names[index - 1]) fields.push_back({.name = name});
    fieldAt.push_back(fields.size() - 1);
  }
  for (std::size_t i = 0; i < count; ++i) fields[fieldAt[i / stride % names.size()]].indices.push_back(i);
}

std::string describeSlice(std::size_t axis, std::size_t axes, std::size_t index) {
  if (axes == 1) return text("element {0}", index);
  if (axes == 2) return text("{0} {1}", axis == 0 ? "row" : "column", index);
  return text("index {0} of axis {1}", index, axis);
}

/// A short axis counts if it is the last, or is shorter than the last, as in an array of 3 by 10,000.
std::vector<Field> arrayFields(const ProgramOutput& output) {
  const std::size_t count = output.values.size();
  const bool isImage = output.peak > 0;
  std::vector<std::size_t> shape = output.shape;
  std::vector<Field> fields;
  std::size_t stride = 1;
  if (!output.parts.empty()) {
    std::vector<std::string> names;
    names.reserve(output.parts.size());
    for (const std::string& part : output.parts)
      names.push_back(isImage ? text("the {0} channel", part) : "field " + quotedExcerpt(part));
    if (!output.parts.front().empty()) addAxis(fields, names, 1, count);
    if (!fields.empty()) return fields;
    stride = shape.back();
    shape.pop_back();
  }
  for (std::size_t axis = shape.size(); axis-- > 0; stride *= shape[axis]) {
    const std::size_t size = shape[axis];
    if (size == 1 || size > kShortAxis || (axis + 1 < shape.size() && size >= shape.back())) continue;
    std::vector<std::string> names;
    names.reserve(size);
    for (std::size_t index = 0; index < size; ++index)
      names.push_back(describeSlice(axis, shape.size(), index));
    addAxis(fields, names, stride, count);
  }
  if (fields.empty()) addAxis(fields, {""}, 1, count);
  return fields;
}

} // namespace

bool areKinds(std::size_t labels, std::size_t values) {
  return labels > 1 && (labels <= kShortAxis || labels * kFewestRows <= values);
}

Field kindOf(const Field& whole, std::string label, std::vector<std::uint32_t> indices) {
  return {.name = text("{0} beside {1}", whole.name, quotedWording({.words = std::move(label)})),
          .isInJson = whole.isInJson,
          .indices = std::move(indices)};
}

std::vector<Field> fieldsOf(const ProgramOutput& output) {
  return output.lines.empty() ? arrayFields(output) : textFields(output);
}

const TextLine& lineOf(const ProgramOutput& output, std::size_t index) {
  return *std::prev(std::ranges::upper_bound(output.lines, index, {}, &TextLine::firstValue));
}

std::string quotedWording(const TextLine& line) {
  std::string words = line.words;
  std::ranges::replace(words, kValueMark, '#');
  std::ranges::replace(words, kIgnoredMark, '#');
  return quotedExcerpt(words);
}

} // namespace approxcc
