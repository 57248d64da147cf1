#include "formats/csv_reader.h"

#include "formats/csv_cells.h"
#include "formats/csv_header.h"
#include "formats/csv_number.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>

namespace approxcc {
namespace {

constexpr std::array<llvm::StringRef, 6> kSummaryLabels = {"total", "totals", "grand total",
                                                           "sum",   "mean",   "average"};

/// What a file has shown of one decimal mark.
struct MarkUse {
  bool isCertain = false;
  /// The first cell in which it could group thousands instead.
  std::string doubtfulCell;
};

class CsvReader {
public:
  CsvReader(std::istream& stream, const Request& request)
      : request(request), lines(stream), header(readCsvHeader(lines, request)) {}

  void read(const RowSink& sink) {
    std::vector<double> values(request.names.size());
    for (std::size_t count = 1; nextRow(); ++count) {
      if (count > kMaxRows) fail("it has more than {0} rows, which is the limit", kMaxRows);
      checkCellCount();
      for (std::size_t i = 0; i < values.size(); ++i) values[i] = valueOf(i);
      checkMarks();
      noteSummary();
      sink(values);
    }
    if (summaryRow != 0 && !hasCallAfterSummary)
      fail("row {0} sums up the others and is no call; remove it", summaryRow);
    // Semicolons are what spreadsheets use where the comma is the decimal mark.
    if (!comma.isCertain && header.separator != ';') refuseIfDoubtful(comma);
  }

private:
  bool nextRow() {
    while (lines.next(line)) {
      row = lines.number();
      const llvm::StringRef start = llvm::StringRef(line).ltrim();
      if (line == header.line || start.starts_with("# ") || start.starts_with("##") ||
          start.starts_with("```"))
        continue;
      splitRow();
      // `#N/A` and `#7` are cells.
      if (line.starts_with('#') && (line.size() == 1 || !hasShapeOfRow())) continue;
      if (!llvm::all_of(cells, [](std::string_view cell) { return cell.empty(); })) return true;
    }
    return false;
  }

  [[nodiscard]] bool hasShapeOfRow() const {
    if (header.separator == kBlanks) return cells.size() == header.cellCount;
    return cells.size() > *llvm::max_element(header.positions);
  }

  /// Quoted text may go on over several lines.
  void splitRow() {
    constexpr std::size_t kMaxLines = 1000;
    for (std::string more; !splitCells(line, header.separator, cells); line.append("\n").append(more))
      if (lines.number() - row == kMaxLines || line.size() > LineReader::kMaxLineSize || !lines.next(more))
        fail("row {0}, column {1}: the quote is never closed", row, cells.size() + 1);
  }

  void checkCellCount() const {
    const bool hasExtra =
        cells.size() > header.cellCount && llvm::any_of(llvm::drop_begin(cells, header.cellCount),
                                                        [](std::string_view cell) { return !cell.empty(); });
    // Blanks cannot show which cell is left out.
    if (!hasExtra && (header.separator != kBlanks || cells.size() >= header.cellCount)) return;
    fail("row {0} is ambiguous from column {1} on: it has {2} cells, and the header has {3}{4}", row,
         std::min(cells.size(), header.cellCount) + 1, cells.size(), header.cellCount,
         header.separator == ',' ? "; with decimal commas, separate the cells by semicolons" : "");
  }

  [[nodiscard]] std::string placeOf(std::size_t column) const {
    return text("row {0}, column {1} ('{2}')", row, header.positions[column] + 1, request.names[column]);
  }

  double valueOf(std::size_t column) {
    if (header.positions[column] >= cells.size()) fail("{0}: the row ends before it", placeOf(column));
    const std::string_view cell = cells[header.positions[column]];
    if (cell.empty() && column >= request.inputCount) return kUnwritten;
    if (cell.empty()) fail("{0}: the cell is empty", placeOf(column));
    const std::optional<CellNumber> number = parseNumber(cell);
    if (!number) fail("{0}: {1} is not a number", placeOf(column), quotedExcerpt(cell));
    if (number->mark != DecimalMark::None) {
      MarkUse& use = number->mark == DecimalMark::Point ? point : comma;
      if (!number->markMayGroupThousands)
        use.isCertain = true;
      else if (use.doubtfulCell.empty())
        use.doubtfulCell = text("{0}: {1}", placeOf(column), quotedExcerpt(cell));
    }
    return number->value;
  }

  /// `1.234` has two meanings in a file that also uses commas, and `1,234` in one that also uses points.
  void checkMarks() const {
    if (comma.isCertain) refuseIfDoubtful(point);
    if (point.isCertain || !point.doubtfulCell.empty()) refuseIfDoubtful(comma);
  }

  /// Spreadsheets end in such rows. Anywhere else, the same words are only labels.
  void noteSummary() {
    const llvm::StringRef label = llvm::StringRef(cells.front()).rtrim(':');
    const bool isSummary =
        llvm::any_of(kSummaryLabels, [&](llvm::StringRef word) { return label.equals_insensitive(word); });
    if (summaryRow != 0 && !isSummary) hasCallAfterSummary = true;
    if (summaryRow == 0 && isSummary) summaryRow = row;
  }

  static void refuseIfDoubtful(const MarkUse& use) {
    if (!use.doubtfulCell.empty())
      fail("{0} is ambiguous: its mark may be decimal or group thousands; write all numbers with a decimal "
           "point and no grouping",
           use.doubtfulCell);
  }

  const Request& request;
  LineReader lines;
  CsvHeader header;
  std::string line;
  std::size_t row = 0;
  std::vector<std::string_view> cells;
  MarkUse point;
  MarkUse comma;
  std::size_t summaryRow = 0;
  bool hasCallAfterSummary = false;
};

} // namespace

void readCsvRows(std::istream& stream, const Request& request, const RowSink& sink) {
  CsvReader(stream, request).read(sink);
}

} // namespace approxcc
