#include "tune/quality/sections.h"

#include "tune/quality/fields.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

namespace approxcc {
namespace {

constexpr std::size_t kLongestHeading = 8;

/// Gives each text a number, from 1.
class Numbering {
public:
  std::size_t operator()(llvm::ArrayRef<const TextLine*> lines) {
    std::string words;
    for (const TextLine* line : lines) words += line->words + "\n";
    return numbers.try_emplace(words, numbers.size() + 1).first->second;
  }

private:
  llvm::StringMap<std::size_t> numbers;
};

/// The latest lines of some kind that stand together.
class Heading {
public:
  void add(const TextLine& line) {
    if (std::exchange(hasEnded, false)) lines.clear();
    if (lines.size() == kLongestHeading) lines.erase(lines.begin());
    lines.push_back(&line);
    number = 0;
  }

  void end() { hasEnded = true; }

  Section section(Numbering& numbering) {
    if (number == 0) number = numbering(lines);
    return {number, lines.empty() ? nullptr : lines.back()};
  }

private:
  std::vector<const TextLine*> lines;
  std::size_t number = 0;
  bool hasEnded = false;
};

bool startsLongRun(std::span<const TextLine> lines) {
  return lines.size() >= kFewestRows && llvm::all_of(lines.first(kFewestRows), [&](const TextLine& line) {
           return line.words == lines.front().words;
         });
}

} // namespace

bool isMark(char character) { return character == kValueMark || character == kIgnoredMark; }

bool hasWords(const TextLine& line) { return llvm::any_of(line.words, llvm::isAlpha); }

std::size_t endOf(const TextLine& line) { return line.firstValue + llvm::count(line.words, kValueMark); }

void forEachLineOfValues(std::span<const TextLine> lines,
                         llvm::function_ref<void(const TextLine&, const Section&)> visit) {
  Numbering numbering;
  Heading overWords, overBareNumbers;
  std::size_t introduction = 0;
  for (const auto& [index, line] : llvm::enumerate(lines)) {
    const bool isWorded = hasWords(line), hasNumbers = llvm::any_of(line.words, isMark);
    if (isWorded) overBareNumbers.add(line);
    if (isWorded && !hasNumbers) overWords.add(line);
    if (!hasNumbers) continue;
    overWords.end();
    if (!isWorded) overBareNumbers.end();
    if (index > 0 && line.words != lines[index - 1].words)
      introduction = isWorded && startsLongRun(lines.subspan(index)) ? numbering(&lines[index - 1]) : 0;
    Section section = (isWorded ? overWords : overBareNumbers).section(numbering);
    section.introduction = introduction;
    if (llvm::is_contained(line.words, kValueMark)) visit(line, section);
  }
}

} // namespace approxcc
