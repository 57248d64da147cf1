#include "report/excerpt.h"

#include "support/error.h"
#include "support/process.h"
#include "support/unicode.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace approxcc::report {
namespace {

std::vector<SourceLine> splitLines(llvm::StringRef source) {
  source.consume_front(kUtf8Mark);
  std::vector<SourceLine> lines;
  while (!source.empty()) {
    const auto [line, rest] = source.split('\n');
    lines.push_back({lines.size() + 1, line.rtrim('\r').str()});
    source = rest;
  }
  return lines;
}

std::string joinLines(const std::vector<SourceLine>& lines) {
  std::string joined;
  for (const SourceLine& line : lines) joined += line.text + "\n";
  return joined;
}

/// Indices, from 0, with the end left out.
struct LineRange {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// Reads one side of a command of diff, such as `3,5c4`. An empty side is named by the line before it.
LineRange rangeIn(llvm::StringRef side, bool isEmpty) {
  const auto [first, last] = side.split(',');
  LineRange range;
  if (first.getAsInteger(10, range.begin) || (last.empty() ? first : last).getAsInteger(10, range.end))
    fail("diff printed '{0}' for a range of lines", side);
  return {isEmpty ? range.end : range.begin - 1, range.end};
}

std::string diffOf(const std::string& original, const std::string& rewritten) {
  if (original == rewritten) return "";
  const TemporaryDirectory directory;
  writeFile(directory.path() / "original", original);
  writeFile(directory.path() / "rewritten", rewritten);
  const ProcessResult result = run({.arguments = {"diff", "-a", "original", "rewritten"},
                                    .captureOutput = true,
                                    .workingDirectory = directory.path()});
  if (result.status > 1) fail("diff ended with status {0}", result.status);
  return result.output;
}

} // namespace

Excerpt alignLines(const std::string& file, const std::string& original, const std::string& rewritten) {
  const std::vector<SourceLine> before = splitLines(original);
  const std::vector<SourceLine> after = splitLines(rewritten);
  Excerpt whole{.file = file};
  std::size_t left = 0;
  std::size_t right = 0;
  const auto pairUpTo = [&](std::size_t leftEnd, std::size_t rightEnd) {
    while (left < leftEnd || right < rightEnd) {
      LinePair& pair = whole.lines.emplace_back();
      if (left < leftEnd) pair.original = before.at(left++);
      if (right < rightEnd) pair.rewritten = after.at(right++);
    }
  };
  const std::string commands = diffOf(joinLines(before), joinLines(after));
  for (const llvm::StringRef command : llvm::split(commands, '\n')) {
    if (command.empty() || !llvm::isDigit(command.front())) continue;
    const std::size_t letter = command.find_first_of("acd");
    const LineRange removed = rangeIn(command.take_front(letter), command.contains('a'));
    const LineRange added = rangeIn(command.substr(letter + 1), command.contains('d'));
    pairUpTo(removed.begin, added.begin);
    // A file's prelude may come right before a pragma that became a comment.
    const std::size_t surplus =
        (added.end - added.begin) - std::min(added.end - added.begin, removed.end - removed.begin);
    if (removed.begin == 0) pairUpTo(0, added.begin + surplus);
    pairUpTo(removed.end, added.end);
  }
  pairUpTo(before.size(), after.size());
  return whole;
}

Excerpt linesOf(const Excerpt& whole, std::size_t first, std::size_t last) {
  Excerpt part{.file = whole.file};
  std::size_t number = 0;
  for (const LinePair& pair : whole.lines) {
    if (pair.original) number = pair.original->number;
    if (number > last && pair.original && !llvm::StringRef(pair.original->text).trim().empty()) break;
    if (number >= first) part.lines.push_back(pair);
  }
  while (!part.lines.empty() && part.lines.back().original && part.lines.back().original->number > last)
    part.lines.pop_back();
  return part;
}

std::vector<Excerpt> changesIn(const Excerpt& whole) {
  constexpr std::ptrdiff_t kContext = 3;
  const std::vector<LinePair>& lines = whole.lines;
  std::vector<Excerpt> changes;
  bool isOpen = false;
  for (std::ptrdiff_t i = 0; i < std::ssize(lines); ++i) {
    const bool isShown = std::any_of(lines.begin() + std::max<std::ptrdiff_t>(i - kContext, 0),
                                     lines.begin() + std::min(i + kContext + 1, std::ssize(lines)),
                                     [](const LinePair& pair) { return pair.isChanged(); });
    if (isShown && !isOpen) changes.push_back({.file = whole.file});
    if (isShown) changes.back().lines.push_back(lines[i]);
    isOpen = isShown;
  }
  return changes;
}

} // namespace approxcc::report
