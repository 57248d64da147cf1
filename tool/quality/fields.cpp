#include "quality/fields.h"

#include "samples/columns.h"
#include "samples/csv_cells.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

namespace approxcc {
namespace {

using llvm::StringRef;

/// A line with more values is a row of an array, whose columns have no meaning of their own.
constexpr std::size_t kMaxFieldsInLine = 64;

/// The unit at the start of the text after a value. `a=1 time=2` has none.
StringRef unitIn(StringRef after, bool endsLine) {
  const StringRef unit =
      after.ltrim(' ').take_until([](char next) { return StringRef(" \t,;|").contains(next); });
  const bool leadsToNextValue = !endsLine && unit.end() >= after.rtrim(" \t:=").end();
  return leadsToNextValue ? "" : unit;
}

/// Each value's title, if the line is a row under `header`.
std::vector<std::string> titlesOf(const TextLine& line, const TextLine& header) {
  std::vector<std::string> found;
  for (const char separator : {'\t', ';', ',', '|', kBlanks}) {
    std::vector<std::string_view> cells;
    const std::vector<std::string> titles = splitNames(header.words, separator);
    if (!splitCells(line.words, separator, cells) || cells.size() < 2 || cells.size() != titles.size())
      continue;
    for (const auto& [cell, title] : llvm::zip(cells, titles))
      found.insert(found.end(), llvm::count(cell, kValueMark), title);
    break;
  }
  return found;
}

/// They have no values yet.
std::vector<Field> fieldsIn(const TextLine& line, const TextLine* header) {
  llvm::SmallVector<StringRef> parts;
  StringRef(line.words).split(parts, kValueMark);
  std::vector<std::string> titles = header != nullptr ? titlesOf(line, *header) : std::vector<std::string>();
  titles.resize(parts.size() - 1);
  std::vector<Field> fields;
  for (const auto& [i, title] : llvm::enumerate(titles)) {
    const StringRef unit = unitIn(parts[i + 1], i + 1 == titles.size());
    fields.push_back({&line, title, (title + " " + parts[i] + " " + unit).str()});
    if (!unit.empty()) parts[i + 1] = parts[i + 1].drop_front(unit.end() - parts[i + 1].begin());
  }
  return fields;
}

} // namespace

std::vector<Field> fieldsOf(const ProgramOutput& output) {
  std::vector<Field> fields;
  llvm::StringMap<std::size_t> firstFields;
  const TextLine* header = nullptr;
  for (const TextLine& line : output.lines) {
    const std::size_t count = StringRef(line.words).count(kValueMark);
    if (count == 0 && llvm::any_of(line.words, llvm::isAlpha)) header = &line;
    if (count == 0 || count > kMaxFieldsInLine) continue;
    const auto [first, isNew] = firstFields.try_emplace(line.words, fields.size());
    if (isNew) llvm::append_range(fields, fieldsIn(line, header));
    for (std::size_t i = 0; i < count; ++i) fields[first->second + i].indices.push_back(line.firstValue + i);
  }
  return fields;
}

std::string describeLine(const TextLine& line) {
  std::string words = line.words;
  std::ranges::replace(words, kValueMark, '#');
  return text("line {0} ({1})", line.number, quotedExcerpt(words));
}

std::string describeField(const Field& field) {
  const TextLine& line = *field.line;
  std::string lines = describeLine(line) + (field.indices.size() > 1 ? " and those that read the same" : "");
  if (llvm::count(line.words, kValueMark) == 1) return lines;
  return text("number {0}{1} of {2}", field.indices.front() - line.firstValue + 1,
              field.title.empty() ? "" : " (" + quotedExcerpt(field.title) + ")", lines);
}

} // namespace approxcc
