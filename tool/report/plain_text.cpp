#include "report/document.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace approxcc::report {
namespace {

/// Continuation bytes of UTF-8 take no room.
std::size_t widthOf(const std::string& cell) {
  return llvm::count_if(cell, [](unsigned char byte) { return (byte & 0xc0) != 0x80; });
}

void addGrid(std::vector<std::string>& lines, const Grid& grid) {
  if (grid.rows.empty()) return;
  std::vector<std::string> table(grid.rows.size() + 1);
  for (const auto& [index, title] : llvm::enumerate(grid.columns)) {
    const bool isNumeric = title.starts_with('>');
    std::vector<std::string> cells = {title.substr(isNumeric ? 1 : 0)};
    for (const std::vector<Cell>& row : grid.rows) cells.push_back(row[index].text);
    const std::size_t width = widthOf(*std::ranges::max_element(cells, {}, widthOf));
    for (const auto& [line, cell] : llvm::zip(table, cells)) {
      const std::string padding(width - widthOf(cell), ' ');
      line += "  " + (isNumeric ? padding + cell : cell + padding);
    }
  }
  lines.emplace_back();
  for (const std::string& line : table) lines.push_back(llvm::StringRef(line).rtrim().str());
}

} // namespace

std::string renderText(const std::vector<Section>& sections) {
  std::vector<std::string> lines;
  for (const Section& section : sections) {
    if (!lines.empty()) lines.emplace_back();
    lines.push_back(section.title + ": " + section.badge.text);
    lines.push_back("  " + section.subtitle);
    for (const Block& block : section.blocks) {
      for (const auto& [label, value, detail] : block.headlines)
        lines.push_back(text("  {0}: {1} ({2})", label, value.text, detail));
      for (const std::string& warning : block.warnings) lines.push_back("  " + warning);
      addGrid(lines, block.grid);
    }
  }
  std::string printed;
  for (std::string& line : lines) {
    // A name from a file must not steer the terminal.
    std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' '; }, ' ');
    printed += line + "\n";
  }
  return printed;
}

} // namespace approxcc::report
