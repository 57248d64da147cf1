// A number belongs with those at the same place in lines of the same wording, under the same heading. So `mean 3.1`
// and `mean 2.9` are one field, and `count 7` is another. Two kinds of text need more:
//
// - In a table whose rows all differ in a name, a number belongs with its column.
// - A long line that few others are like is a list, and is one field.
#include "quality/text_fields.h"

#include "samples/columns.h"
#include "samples/csv_cells.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

namespace approxcc {
namespace {

using llvm::StringRef;

/// So many long lines of one wording are a table's rows.
constexpr std::size_t kFewestRows = 8;

bool isMark(char character) { return character == kValueMark || character == kIgnoredMark; }

bool hasWords(const TextLine& line) { return llvm::any_of(line.words, llvm::isAlpha); }

struct Cells {
  char separator = 0;
  std::vector<std::string_view> cells;
  /// Empty unless the heading has as many cells.
  std::vector<std::string> titles;
};

Cells cellsOf(const TextLine& line, const TextLine* heading) {
  Cells untitled;
  for (const char separator : {'\t', ';', ',', '|', kBlanks}) {
    Cells split{separator};
    if (!splitCells(line.words, separator, split.cells) || (split.cells.size() < 2 && separator != kBlanks))
      continue;
    if (heading != nullptr) split.titles = splitNames(heading->words, separator);
    if (split.titles.size() == split.cells.size()) return split;
    split.titles.clear();
    if (untitled.separator == 0) untitled = std::move(split);
  }
  return untitled;
}

/// What stands right before a number: `time` in `price=3, time=2`.
std::string labelIn(StringRef before) {
  before = before.rtrim(" \t:=,;|([\"'");
  return before.substr(before.find_last_of(",;|(\t") + 1).trim(" \"'").str();
}

/// Where a line's number stands.
struct Place {
  std::size_t cell = 0;
  std::size_t inCell = 0;
  std::string label;
};

std::vector<Place> placesIn(const TextLine& line, const Cells& cells) {
  std::vector<Place> places;
  for (StringRef rest = line.words;;) {
    const StringRef before = rest.take_until(isMark);
    if (before.size() == rest.size()) break;
    if (rest[before.size()] == kValueMark)
      places.push_back({.inCell = places.size(), .label = labelIn(before)});
    rest = rest.drop_front(before.size() + 1);
  }
  auto place = places.begin();
  for (const auto& [index, cell] : llvm::enumerate(cells.cells))
    for (std::size_t i = 0; i < StringRef(cell).count(kValueMark) && place != places.end(); ++i, ++place)
      place->cell = index, place->inCell = i;
  return places;
}

/// The lines of one wording under one heading.
struct Wording {
  const TextLine* heading = nullptr;
  std::vector<const TextLine*> lines;
};

class Sorter {
public:
  explicit Sorter(const ProgramOutput& output) : isSorted(output.values.size()) {
    for (auto& [path, field] : jsonFields(output.lines)) {
      std::ranges::sort(field.indices);
      for (const std::size_t index : field.indices) isSorted[index] = true;
      fields.push_back(std::move(field));
    }
    const std::vector<Wording> wordings = wordingsOf(output);
    for (const Wording& wording : wordings) ++wordingsInTable[tableOf(wording)];
    for (const Wording& wording : wordings) add(wording);
    std::erase_if(fields, [](const Field& field) { return field.indices.empty(); });
    std::ranges::sort(fields, {}, [](const Field& field) { return field.indices.front(); });
  }

  std::vector<Field> fields;

private:
  /// A heading has no number. Over bare numbers, so does any line with words.
  static std::vector<Wording> wordingsOf(const ProgramOutput& output) {
    std::vector<Wording> wordings;
    llvm::StringMap<std::size_t> positions;
    const TextLine *heading = nullptr, *worded = nullptr;
    for (const TextLine& line : output.lines) {
      if (hasWords(line) && llvm::none_of(line.words, isMark)) heading = &line;
      if (hasWords(line)) worded = &line;
      if (!StringRef(line.words).contains(kValueMark)) continue;
      const TextLine* above = hasWords(line) ? heading : worded;
      const auto [known, isNew] = positions.try_emplace(keyOf(above) + line.words, wordings.size());
      if (isNew) wordings.push_back({above});
      wordings[known->second].lines.push_back(&line);
    }
    return wordings;
  }

  static std::string keyOf(const TextLine* heading) { return (heading ? heading->words : "") + "\n"; }

  /// Empty for words between blanks with no titles over them, which are sentences.
  static std::string tableOf(const Wording& wording) {
    const Cells cells = cellsOf(*wording.lines.front(), wording.heading);
    if (cells.titles.empty() && (cells.separator == kBlanks || cells.separator == 0)) return "";
    return text("{0}{1} {2}", keyOf(wording.heading), static_cast<int>(cells.separator), cells.cells.size());
  }

  void add(const Wording& wording) {
    const TextLine& first = *wording.lines.front();
    const Cells cells = cellsOf(first, wording.heading);
    const std::vector<Place> places = placesIn(first, cells);
    const std::string table = tableOf(wording);
    const bool isByColumn = !table.empty() && wordingsInTable[table] > kShortAxis;
    if (places.size() > kShortAxis && wording.lines.size() < kFewestRows && cells.titles.empty() &&
        !isByColumn)
      return addLists(wording, places.size());

    for (const auto& [number, place] : llvm::enumerate(places)) {
      std::size_t position = fields.size();
      if (isByColumn)
        position =
            columns.try_emplace(text("{0} {1} {2}", table, place.cell, place.inCell), position).first->second;
      if (position == fields.size()) fields.push_back(fieldAt(first, cells, place, number, isByColumn));
      for (const TextLine* line : wording.lines) addValue(fields[position], line->firstValue + number);
    }
  }

  static Field fieldAt(const TextLine& line, const Cells& cells, const Place& place, std::size_t number,
                       bool isByColumn) {
    Field field{.name = quotedWording(line)};
    if (!place.label.empty() && !isByColumn) field.keys.push_back(place.label);
    // Any sentence may have as many words as the one above it.
    const bool isTitled =
        !cells.titles.empty() && (isByColumn || cells.separator != kBlanks || !hasWords(line));
    if (isTitled) field.keys.push_back(cells.titles[place.cell]);
    if (isTitled)
      field.name = "column " + quotedExcerpt(cells.titles[place.cell]) +
                   (hasWords(line) && !isByColumn ? " of " + field.name : "");
    else if (isByColumn)
      field.name = text("column {0}", place.cell + 1);
    else if (llvm::count(line.words, kValueMark) > 1)
      field.name = text("number {0} of {1}", number + 1, field.name);
    return field;
  }

  void addLists(const Wording& wording, std::size_t length) {
    for (const TextLine* line : wording.lines) {
      Field& field = fields.emplace_back(text("line {0}", line->number));
      for (std::size_t i = 0; i < length; ++i) addValue(field, line->firstValue + i);
    }
  }

  void addValue(Field& field, std::size_t index) const {
    if (!isSorted[index]) field.indices.push_back(index);
  }

  std::vector<bool> isSorted;
  llvm::StringMap<std::size_t> wordingsInTable;
  llvm::StringMap<std::size_t> columns;
};

} // namespace

std::vector<Field> textFields(const ProgramOutput& output) { return Sorter(output).fields; }

} // namespace approxcc
