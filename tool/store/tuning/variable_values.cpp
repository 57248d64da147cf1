#include "store/tuning/variable_values.h"

#include "support/shell.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

namespace approxcc::tuning {
namespace {

using llvm::StringRef;

/// A shorter value would match by chance.
constexpr std::size_t kShortestSought = 4;

/// The variable that the text ends with. Empty for an option, as in `--size` and `-arch`, though not in `-DNAME`.
StringRef variableBefore(StringRef before) {
  before.consume_back("+");
  StringRef name = before.take_back(
      before.size() - (llvm::find_if_not(llvm::reverse(before), isWordCharacter).base() - before.begin()));
  const StringRef rest = before.drop_back(name.size());
  if (rest.ends_with("-") && (rest.ends_with("--") || !name.consume_front("D"))) return {};
  return name.empty() || llvm::isDigit(name.front()) ? StringRef() : name;
}

/// Follows the quotes and the substitutions of a shell command.
class Nesting {
public:
  /// Returns how many characters it took.
  std::size_t take(StringRef rest) {
    const char next = rest.front(), closer = closers.empty() ? '\0' : closers.back();
    if (next == closer) return closers.pop_back(), 1;
    if (closer == '\'') return 1;
    if (next == '\\') return 2;
    if (rest.starts_with("$(") || rest.starts_with("${")) return closers += rest[1] == '(' ? ')' : '}', 2;
    if (next == '`' || (closer != '"' && (next == '"' || next == '\''))) closers += next;
    return 1;
  }

  [[nodiscard]] std::size_t depth() const { return closers.size(); }

private:
  std::string closers;
};

/// Inside quotes nothing tells where a value ends, so it is taken to last as long as they do, or up to the program.
std::size_t valueLength(StringRef rest, Nesting nesting) {
  const std::size_t depth = nesting.depth();
  std::size_t length = 0;
  while (length < rest.size()) {
    if (nesting.depth() == 0 && StringRef(" \t\n;&|)<>").contains(rest[length])) break;
    if (nesting.depth() == depth && rest.substr(length).starts_with(" {}")) break;
    const std::size_t taken = nesting.take(rest.substr(length));
    if (nesting.depth() < depth) break;
    length += taken;
  }
  return std::min(length, rest.size());
}

class Variables {
public:
  std::string removeFromScript(StringRef script) {
    std::string kept;
    Nesting nesting;
    while (!script.empty()) {
      const std::string name = script.front() == '=' ? variableBefore(kept).str() : "";
      const std::size_t taken = nesting.take(script);
      kept += script.take_front(taken);
      script = script.substr(taken);
      const StringRef value = script.take_front(name.empty() ? 0 : valueLength(script, nesting));
      if (value.empty()) continue;
      kept += "$" + name;
      note(name, value);
      script = script.drop_front(value.size());
    }
    return kept;
  }

  void removeFrom(std::string& words) const {
    for (const auto& [value, name] : llvm::reverse(names))
      for (std::size_t at = words.find(value); at != std::string::npos;
           at = words.find(value, at + name.size()))
        words.replace(at, value.size(), name);
  }

private:
  void note(const std::string& name, StringRef value) {
    for (const std::string& word : splitWords(value))
      if (word.size() >= kShortestSought) names[word] = "$" + name;
  }

  /// By value. In reverse, a value comes before its own start.
  std::map<std::string, std::string> names;
};

bool takesScript(StringRef option) {
  return llvm::is_contained({"--run", "--build", "--validate", "--quality"}, option);
}

} // namespace

void removeVariableValues(Record& record) {
  Variables variables;
  const std::vector<std::string> given = splitWords(record.command);
  std::vector<std::string> words = given;
  for (std::size_t i = 1; i < words.size(); ++i)
    if (takesScript(words[i - 1]) || takesScript(StringRef(words[i]).split('=').first))
      words[i] = variables.removeFromScript(words[i]);
  if (words == given) return;

  record.command = joinWords(words);
  for (std::string& note : record.notes) {
    for (const auto& [script, kept] : llvm::zip_equal(given, words))
      if (const std::size_t at = note.find(script); script != kept && at != std::string::npos)
        note.replace(at, script.size(), kept);
    variables.removeFrom(note);
  }
  const auto clean = [&](Measurement& measurement) {
    for (std::string* text : {&measurement.failure, &measurement.worstField, &measurement.ignoreFlag})
      variables.removeFrom(*text);
  };
  for (MeasuredMix& trial : record.trials) clean(trial.measurement);
  if (record.fastMath) clean(*record.fastMath);
}

} // namespace approxcc::tuning
