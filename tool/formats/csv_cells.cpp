#include "formats/csv_cells.h"

#include <llvm/ADT/StringRef.h>

namespace approxcc {
namespace {

constexpr llvm::StringRef kNoBreakSpace = "\xc2\xa0";

bool isBlank(char character) { return character == ' ' || character == '\t'; }

bool separates(char character, char separator) {
  return separator == kBlanks ? isBlank(character) : character == separator;
}

llvm::StringRef trimmed(llvm::StringRef cell) {
  while (!cell.empty()) {
    if (isBlank(cell.front()))
      cell = cell.drop_front();
    else if (isBlank(cell.back()))
      cell = cell.drop_back();
    else if (!cell.consume_front(kNoBreakSpace) && !cell.consume_back(kNoBreakSpace))
      break;
  }
  return cell;
}

/// Inside quotes, a quote is doubled, or follows a backslash and does not end the cell.
std::size_t closingQuote(llvm::StringRef row, std::size_t opening, char separator) {
  for (std::size_t i = opening + 1; i < row.size(); ++i) {
    if (row[i] != '"') continue;
    const llvm::StringRef rest = row.drop_front(i + 1);
    const bool endsCell = rest.empty() || separates(rest.front(), separator);
    if (row[i - 1] == '\\' && !endsCell && !rest.starts_with("\"\"") && rest.contains('"')) continue;
    if (!rest.starts_with("\"")) return i;
    ++i;
  }
  return llvm::StringRef::npos;
}

llvm::StringRef unquoted(llvm::StringRef cell) {
  const bool isQuoted =
      cell.size() >= 2 && cell.front() == cell.back() && (cell.front() == '"' || cell.front() == '\'');
  return isQuoted ? trimmed(cell.drop_front().drop_back()) : cell;
}

std::ptrdiff_t openBrackets(llvm::StringRef name) {
  return static_cast<std::ptrdiff_t>(name.count('[') + name.count('(') - name.count(']') - name.count(')'));
}

} // namespace

bool splitCells(std::string_view row, char separator, std::vector<std::string_view>& cells) {
  cells.clear();
  for (std::size_t begin = 0; begin <= row.size();) {
    while (begin < row.size() && isBlank(row[begin]) && (separator == kBlanks || row[begin] != separator))
      ++begin;
    if (separator == kBlanks && begin == row.size()) break;
    std::size_t end = begin;
    if (begin < row.size() && row[begin] == '"') end = closingQuote(row, begin, separator);
    if (end == llvm::StringRef::npos) return false;
    while (end < row.size() && !separates(row[end], separator)) ++end;
    cells.emplace_back(unquoted(trimmed(row.substr(begin, end - begin))));
    begin = end + 1;
  }
  return true;
}

std::vector<std::string> splitNames(std::string_view row, char separator) {
  const llvm::StringRef start = llvm::StringRef(row).ltrim(' ');
  std::vector<std::string_view> cells;
  if (!splitCells(start.ltrim("#%!/"), separator, cells)) return {};
  const bool bracketsPair = openBrackets(row) == 0;
  std::vector<std::string> names;
  std::ptrdiff_t open = 0;
  for (const std::string_view cell : cells) {
    if (bracketsPair && open > 0)
      names.back().append(1, separator).append(cell);
    else
      names.emplace_back(cell);
    open += openBrackets(cell);
  }
  return names;
}

} // namespace approxcc
