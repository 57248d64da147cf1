#include "tune/quality/ignored.h"

#include "support/error.h"
#include "support/shell.h"
#include "tune/quality/sections.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

namespace approxcc {
namespace {

using llvm::StringRef;

/// Matches text of this wording, whatever its numbers and its spacing.
std::string patternOf(StringRef words) {
  std::string pattern = "^";
  for (const char character : words) {
    if (isMark(character))
      pattern += ".+";
    else if (character == ' ')
      pattern += " +";
    else
      pattern += StringRef(R"(\^$.|?*+()[]{})").contains(character) ? std::string{'\\', character}
                                                                    : std::string{character};
  }
  return pattern + "$";
}

ProgramOutput without(ProgramOutput output, const std::vector<bool>& isLeftOut) {
  std::size_t kept = 0;
  for (TextLine& line : output.lines) {
    std::size_t index = std::exchange(line.firstValue, kept);
    for (char& character : line.words) {
      if (character != kValueMark) continue;
      if (isLeftOut[index]) {
        character = kIgnoredMark;
      } else {
        output.digits[kept] = output.digits[index];
        output.values[kept++] = output.values[index];
      }
      ++index;
    }
  }
  output.values.resize(kept);
  output.digits.resize(kept);
  return output;
}

} // namespace

Ignored::Ignored(const std::vector<std::string>& patterns) {
  for (const std::string& pattern : patterns) {
    try {
      expressions.emplace_back(pattern, std::regex::ECMAScript | std::regex::nosubs);
    } catch (const std::regex_error& error) {
      fail("'{0}' is no regular expression: {1}", pattern, error.what());
    }
  }
}

std::vector<bool> Ignored::find(const ProgramOutput& output, const std::vector<Field>& fields) const {
  std::vector<bool> isLeftOut(output.values.size());
  for (const std::regex& expression : expressions) {
    const auto matches = [&](const std::string& words) { return std::regex_search(words, expression); };
    // A line of JSON holds its keys, and must not go as a whole for one of them.
    std::vector<bool> hasMatchingKey(output.values.size());
    for (const Field& field : fields)
      if (llvm::any_of(field.keys, matches))
        for (const std::size_t index : field.indices)
          isLeftOut[index] = true, hasMatchingKey[index] = field.isInJson;
    for (const TextLine& line : output.lines) {
      const auto indices = llvm::seq(line.firstValue, endOf(line));
      if (!indices.empty() &&
          llvm::none_of(indices, [&](std::size_t i) -> bool { return hasMatchingKey[i]; }) &&
          matches(line.text))
        for (const std::size_t index : indices) isLeftOut[index] = true;
    }
  }
  return isLeftOut;
}

ProgramOutput Ignored::apply(ProgramOutput output, std::vector<std::string>* leftOut) const {
  if (expressions.empty()) return output;
  if (output.lines.empty()) fail("--ignore works on text, which {0} is not", output.name);
  const std::vector<Field> fields = fieldsOf(output);
  const std::vector<bool> isLeftOut = find(output, fields);
  for (const Field& field : fields)
    if (leftOut && llvm::any_of(field.indices, [&](std::size_t i) -> bool { return isLeftOut[i]; }))
      leftOut->push_back(field.name);
  return without(std::move(output), isLeftOut);
}

std::string ignoreFlag(const ProgramOutput& output, const std::vector<Field>& fields, const Field& field,
                       const std::vector<bool>& isWanted) {
  constexpr std::size_t kLongestPattern = 200;
  if (output.lines.empty()) return "";
  std::vector<std::string> patterns;
  const TextLine& line = lineOf(output, field.indices.front());
  if (!field.isInJson && hasWords(line)) patterns.push_back(patternOf(line.words));
  for (const std::string& key : llvm::reverse(field.keys)) patterns.push_back(patternOf(key));
  for (const std::string& pattern : patterns) {
    if (pattern.size() > kLongestPattern) continue;
    const std::vector<bool> isLeftOut = Ignored({pattern}).find(output, fields);
    if (llvm::all_of(field.indices, [&](std::size_t i) -> bool { return isLeftOut[i]; }) &&
        llvm::none_of(llvm::seq(isLeftOut.size()),
                      [&](std::size_t i) { return isLeftOut[i] && isWanted[i]; }))
      return "--ignore " + quoteWord(pattern);
  }
  return "";
}

} // namespace approxcc
