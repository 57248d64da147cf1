// A number belongs with those at the same place in lines of the same wording, under the same heading. So `mean 3.1`
// and `mean 2.9` are one field, and `count 7` is another. Two kinds of text need more:
//
// - In a table whose rows all differ in a name, a number belongs with its column. It also belongs with those of its
//   column that share a word in another, as `gamma` is in `ABX,gamma,0.02`.
// - A long line that few others are like is a list, and is one field.
#include "tune/quality/text_fields.h"

#include "formats/columns.h"
#include "formats/csv_cells.h"
#include "support/error.h"
#include "tune/quality/sections.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

namespace approxcc {
namespace {

using llvm::StringRef;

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

/// The lines of one wording in one section.
struct Wording {
  Section section;
  std::vector<const TextLine*> lines;
};

struct Table {
  std::size_t wordings = 0;
  std::size_t rows = 0;
  /// For each cell, the texts that it has.
  std::vector<llvm::StringSet<>> labels;
};

class Sorter {
public:
  explicit Sorter(const ProgramOutput& output) : isSorted(output.values.size()) {
    for (Field& field : jsonFields(output.lines)) {
      std::ranges::sort(field.indices);
      for (const std::size_t index : field.indices) isSorted[index] = true;
      fields.push_back(std::move(field));
    }
    const std::vector<Wording> wordings = wordingsOf(output);
    for (const Wording& wording : wordings) count(wording);
    for (const Wording& wording : wordings) add(wording);
    for (auto& [column, indices] : kinds)
      fields.push_back(kindOf(fields[column.first], column.second, std::move(indices)));
    std::erase_if(fields, [](const Field& field) { return field.indices.empty(); });
    std::ranges::stable_sort(fields, {}, [](const Field& field) { return field.indices.front(); });
    tellApart(output);
  }

  std::vector<Field> fields;

private:
  static std::vector<Wording> wordingsOf(const ProgramOutput& output) {
    std::vector<Wording> wordings;
    llvm::StringMap<std::size_t> positions;
    forEachLineOfValues(output.lines, [&](const TextLine& line, const Section& section) {
      const std::string key = text("{0} {1} {2}", section.heading, section.introduction, line.words);
      const auto [known, isNew] = positions.try_emplace(key, wordings.size());
      if (isNew) wordings.push_back({section});
      wordings[known->second].lines.push_back(&line);
    });
    return wordings;
  }

  /// Empty for words between blanks with no titles over them, which are sentences.
  static std::string tableOf(const Wording& wording, const Cells& cells) {
    if (cells.titles.empty() && (cells.separator == kBlanks || cells.separator == 0)) return "";
    return text("{0} {1} {2}", wording.section.heading, static_cast<int>(cells.separator),
                cells.cells.size());
  }

  void count(const Wording& wording) {
    const Cells cells = cellsOf(*wording.lines.front(), wording.section.lastLine);
    const std::string key = tableOf(wording, cells);
    if (key.empty()) return;
    Table& table = tables[key];
    ++table.wordings;
    table.rows += wording.lines.size();
    table.labels.resize(cells.cells.size());
    for (const auto& [cell, labels] : llvm::zip_equal(cells.cells, table.labels)) labels.insert(cell);
  }

  void add(const Wording& wording) {
    const TextLine& first = *wording.lines.front();
    const Cells cells = cellsOf(first, wording.section.lastLine);
    const std::vector<Place> places = placesIn(first, cells);
    const std::string table = tableOf(wording, cells);
    const bool isByColumn = !table.empty() && tables[table].wordings > kShortAxis;
    if (places.size() > kShortAxis && wording.lines.size() < kFewestRows && cells.titles.empty() &&
        !isByColumn)
      return addLists(wording, places.size());

    for (const auto& [number, place] : llvm::enumerate(places)) {
      std::size_t position = fields.size();
      if (isByColumn)
        position =
            columns.try_emplace(text("{0} {1} {2}", table, place.cell, place.inCell), position).first->second;
      if (position == fields.size()) fields.push_back(fieldAt(first, cells, place, number, isByColumn));
      addValues(fields[position].indices, wording, number);
      if (!isByColumn) continue;
      const Table& whole = tables[table];
      for (const auto& [cell, labels] : llvm::zip_equal(cells.cells, whole.labels))
        if (areKinds(labels.size(), whole.rows))
          addValues(kinds[{position, std::string(cell)}], wording, number);
    }
  }

  void addValues(std::vector<std::uint32_t>& indices, const Wording& wording, std::size_t number) const {
    for (const TextLine* line : wording.lines) addValue(indices, line->firstValue + number);
  }

  void tellApart(const ProgramOutput& output) {
    llvm::StringMap<std::size_t> uses;
    for (const Field& field : fields) ++uses[field.name];
    for (Field& field : fields)
      if (uses[field.name] > 1)
        field.name += text(" from line {0}", lineOf(output, field.indices.front()).number);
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
      for (std::size_t i = 0; i < length; ++i) addValue(field.indices, line->firstValue + i);
    }
  }

  void addValue(std::vector<std::uint32_t>& indices, std::size_t index) const {
    if (!isSorted[index]) indices.push_back(index);
  }

  std::vector<bool> isSorted;
  llvm::StringMap<Table> tables;
  llvm::StringMap<std::size_t> columns;
  /// By a column's position among the fields, and a label.
  std::map<std::pair<std::size_t, std::string>, std::vector<std::uint32_t>> kinds;
};

} // namespace

std::vector<Field> textFields(const ProgramOutput& output) { return Sorter(output).fields; }

} // namespace approxcc
