#include "formats/csv_header.h"

#include "formats/csv_cells.h"
#include "formats/csv_number.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace approxcc {
namespace {

constexpr std::size_t kMaxTitleRows = 1000;
/// The first wins a tie, so a single column is read with one that cannot be a decimal mark.
constexpr std::string_view kSeparators = "\t;,| ";
static_assert(kSeparators.back() == kBlanks);

struct Guess {
  CsvHeader header;
  std::size_t row = 0;
  std::string problem;
};

Guess readAsHeader(const std::string& line, std::size_t row, const Request& request) {
  Guess best;
  for (const char separator : kSeparators) {
    const std::vector<std::string> names = splitNames(line, separator);
    ColumnMatch match = matchColumns(names, request.names);
    if (match.positions.size() <= best.header.positions.size()) continue;
    best = {.header = {.line = line,
                       .separator = separator,
                       .cellCount = names.size(),
                       .positions = std::move(match.positions)},
            .row = row,
            .problem = match.problem};
  }
  return best;
}

bool holdsValues(const std::string& line, const CsvHeader& header) {
  std::vector<std::string_view> cells;
  splitCells(line, header.separator, cells);
  return !header.positions.empty() && llvm::all_of(header.positions, [&](std::size_t position) {
    return position < cells.size() && parseNumber(cells[position]).has_value();
  });
}

/// A title may mention the columns too, so the header is the last good row before the values.
Guess findHeader(LineReader& lines, const Request& request) {
  Guess best;
  for (std::size_t i = 0; i <= kMaxTitleRows && lines.peek(i) != nullptr; ++i) {
    const std::string& line = *lines.peek(i);
    if (best.problem.empty() && holdsValues(line, best.header)) break;
    Guess guess = readAsHeader(line, i + 1, request);
    const bool isProse = guess.header.separator == kBlanks && best.header.separator != kBlanks;
    const std::size_t needed = best.header.positions.size() + (isProse ? 1 : 0);
    if (guess.row != 0 && guess.header.positions.size() >= needed) best = std::move(guess);
  }
  return best;
}

} // namespace

CsvHeader readCsvHeader(LineReader& lines, const Request& request) {
  if (lines.peek(0) == nullptr) fail("the file is empty");
  Guess guess = findHeader(lines, request);
  if (guess.row == 0)
    fail("missing a header row that names the columns {0}; the file starts with {1}",
         llvm::join(request.names, ", "), quotedExcerpt(*lines.peek(0)));
  if (!guess.problem.empty()) fail("row {0}: {1}", guess.row, guess.problem);
  for (std::string line; lines.number() < guess.row;) lines.next(line);
  return std::move(guess.header);
}

} // namespace approxcc
